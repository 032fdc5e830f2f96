<script setup lang="ts">
import { computed, ref, shallowReactive, shallowRef, watch } from 'vue';
import { forecastFigure, type TrialForecast } from '../../../core/views/dynamics/forecast.ts';
import { type ForecastSpec, forecastSpec } from '../../../core/operations/specs.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import NoteList from '../../components/NoteList.vue';
import ViewSwitch from '../../components/ViewSwitch.vue';
import NumberInput from '../../forms/NumberInput.vue';
import { findProblem } from '../../forms/problem.ts';
import { useExploring } from './exploring.ts';
import { forecastOf } from './forecast-of.ts';
import SelectionPanel from './SelectionPanel.vue';

defineProps<{ fileName: string }>();
const { dataset, trial, sequence, look, forecast } = useExploring();

const WORDING = {
  after: { label: 'Known bins', help: "The trial's first bins, from which the forecast starts." },
  steps: { label: 'Bins ahead', help: 'How far the forecast goes.' },
};
const of = ref<'y' | 'x'>('y');
const settings = shallowReactive<{ after: number | null; steps: number | null }>({
  after: null,
  steps: null,
});

const specOf = (own: number): ForecastSpec => forecastOf(dataset, own, settings);
const spec = computed(() => specOf(trial.value));
const mistake = computed(() => findProblem(forecastSpec, spec.value, WORDING));

const asked = shallowRef(spec.value);
const reply = computed(() => forecast(asked.value));
// One forecast at a time: that for the newest settings, and then the next trial's, to have it ready.
watch(
  [reply, spec, asked],
  () => {
    if (!reply.value || mistake.value) return;
    if (asked.value !== spec.value) return void (asked.value = spec.value);
    const next = sequence.value[sequence.value.indexOf(trial.value) + 1];
    if (next !== undefined) forecast(specOf(next));
  },
  { immediate: true },
);

const problem = computed(() => mistake.value ?? (reply.value?.ok === false ? reply.value.message : null));
const result = computed<TrialForecast | undefined>((before) =>
  reply.value?.ok ? reply.value.value : before,
);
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
          :automatic="String(name === 'after' ? forecastOf(dataset, trial).after : (result?.steps ?? ' '))"
        />
      </label>
    </div>
    <p v-if="problem" class="centred muted" role="alert">{{ problem }}</p>
    <FigurePanel
      v-else-if="result && figure"
      :class="{ busy: !reply }"
      :figure
      :file-name="`${fileName}, Trial ${result.trial}`"
      :simulated="dataset.simulated"
    />
    <p v-else class="centred muted" role="status">Forecasting…</p>
    <!-- Over the figure, they would resize it as they come and go with the trials. -->
    <template #settings
      ><NoteList v-if="!problem" kind="Warnings" :notes="result?.warnings ?? []"
    /></template>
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
