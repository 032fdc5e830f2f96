<script setup lang="ts">
import { computed, ref, shallowReactive, shallowRef, watch } from 'vue';
import { forecastFigure, type TrialForecast } from '../../core/figures/forecast.ts';
import { forecastSpec } from '../../core/jobs/fit-uses.ts';
import type { LightDataset } from '../../core/project/records.ts';
import { api } from '../api.ts';
import { trialNames } from '../format.ts';
import NumberInput from '../forms/NumberInput.vue';
import { findProblem } from '../forms/problem.ts';
import FigurePanel from './FigurePanel.vue';
import NoteList from './NoteList.vue';
import StepPicker from './StepPicker.vue';
import ViewSwitch from './ViewSwitch.vue';

const { fitId, dataset } = defineProps<{ fitId: number; dataset: LightDataset; fileName: string }>();
const trial = defineModel<number>('trial', { required: true });
const trials = trialNames(dataset);

const WORDING = { after: { label: 'Known bins', help: '' }, steps: { label: 'Bins ahead', help: '' } };
const of = ref<'y' | 'x'>('y');
const settings = shallowReactive<{ after: number | null; steps: number | null }>({
  after: null,
  steps: null,
});

/** Unless the user says otherwise: half of the trial, or all that was learned of it. */
const usualAfter = computed(() => {
  const { offsets, trainingBins } = dataset;
  const [bins, learned] = [offsets[trial.value + 1] - offsets[trial.value], trainingBins[trial.value]];
  return learned > 0 && learned < bins ? learned : Math.ceil(bins / 2);
});
const spec = computed(() => ({
  ...forecastSpec.parse({}),
  ...settings,
  trial: dataset.trialNumbers[trial.value] + 1,
  after: settings.after ?? usualAfter.value,
}));

const result = shallowRef<TrialForecast | null>(null);
const problem = ref<string | null>(null);
const busy = ref(false);

/** One forecast at a time, and then one for the newest settings. */
async function update(): Promise<void> {
  if (busy.value) return;
  const asked = spec.value;
  problem.value = findProblem(forecastSpec, asked, WORDING);
  if (problem.value) return;
  busy.value = true;
  const outcome = await api.getForecast({ fitId, spec: asked });
  busy.value = false;
  if (asked !== spec.value) return update();
  if (outcome.ok) result.value = outcome.value;
  else problem.value = outcome.message;
}
watch(spec, update, { immediate: true });

const figure = computed(() => result.value && forecastFigure(result.value, of.value));
</script>

<template>
  <div class="row toolbar">
    <ViewSwitch v-model="of" label="Figure" :options="{ y: 'Observations', x: 'Latents' }" />
    <StepPicker v-model="trial" label="Trial" :names="trials" />
    <label v-for="({ label }, name) in WORDING" :key="name" class="row">
      {{ label }}
      <NumberInput
        v-model="settings[name]"
        class="bins"
        :label
        :automatic="String(name === 'after' ? usualAfter : (result?.steps ?? ' '))"
      />
    </label>
  </div>
  <p v-if="problem" class="centred muted" role="alert">{{ problem }}</p>
  <template v-else-if="result && figure">
    <NoteList kind="Warnings" :notes="result.warnings" />
    <FigurePanel
      :class="{ busy }"
      :figure
      :file-name="`${fileName}, ${trials[trial]}`"
      :simulated="dataset.simulated"
    />
  </template>
  <p v-else class="centred muted" role="status">Forecasting…</p>
</template>

<style scoped>
.bins {
  width: 72px;
}

.busy {
  opacity: 0.5;
}
</style>
