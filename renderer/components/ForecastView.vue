<script setup lang="ts">
import { computed, ref, shallowReactive, shallowRef, watch } from 'vue';
import { forecastFigure, type TrialForecast } from '../../core/figures/forecast.ts';
import { forecastSpec } from '../../core/jobs/fit-uses.ts';
import { api } from '../api.ts';
import { useExploring } from '../exploring.ts';
import NumberInput from '../forms/NumberInput.vue';
import { findProblem } from '../forms/problem.ts';
import FigurePanel from './FigurePanel.vue';
import NoteList from './NoteList.vue';
import SelectionPanel from './SelectionPanel.vue';
import ViewSwitch from './ViewSwitch.vue';

defineProps<{ fileName: string }>();
const { fitId, dataset, trial, look } = useExploring();

const WORDING = {
  after: { label: 'Known bins', help: "The trial's first bins, from which the forecast starts." },
  steps: { label: 'Bins ahead', help: 'How far the forecast goes.' },
};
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

const figure = computed(() => result.value && forecastFigure(result.value, of.value, look.value));
</script>

<template>
  <SelectionPanel :follows="['trial']">
    <div class="row toolbar">
      <ViewSwitch v-model="of" label="Figure" :options="{ y: 'Observations', x: 'Latents' }" />
      <label v-for="({ label, help }, name) in WORDING" :key="name" class="row" :title="help">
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
        :file-name="`${fileName}, Trial ${result.trial}`"
        :simulated="dataset.simulated"
      />
    </template>
    <p v-else class="centred muted" role="status">Forecasting…</p>
  </SelectionPanel>
</template>

<style scoped>
.bins {
  width: 72px;
}

.busy {
  opacity: 0.5;
}
</style>
