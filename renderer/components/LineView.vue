<script setup lang="ts">
import { computed, ref } from 'vue';
import {
  influenceField,
  interpolatedRaster,
  type Line,
  orderWarning,
} from '../../core/figures/state-line.ts';
import type { Law } from '../../core/models/model.ts';
import type { LightDataset } from '../../core/project/records.ts';
import { trialNames } from '../format.ts';
import FigurePanel from './FigurePanel.vue';
import NoteList from './NoteList.vue';
import StepPicker from './StepPicker.vue';
import ViewSwitch from './ViewSwitch.vue';

const { dataset, law, line } = defineProps<{
  dataset: LightDataset;
  law: Law;
  line: Line;
  fileName: string;
}>();
const trial = defineModel<number>('trial', { required: true });
const trials = trialNames(dataset);

const VIEWS = { raster: 'Interpolated states', trial: 'Influence in a trial', mean: 'Mean influence' };
const view = ref<keyof typeof VIEWS>('raster');
const warning = orderWarning(law);
const figure = computed(() =>
  view.value === 'raster'
    ? interpolatedRaster(dataset, law, line)
    : influenceField(dataset, law, line, view.value === 'trial' ? trial.value : null),
);
</script>

<template>
  <div class="row toolbar">
    <ViewSwitch v-model="view" label="Figure" :options="VIEWS" />
    <StepPicker v-if="view === 'trial'" v-model="trial" label="Trial" :names="trials" />
  </div>
  <NoteList kind="Warnings" :notes="warning ? [warning] : []" />
  <FigurePanel
    :key="view"
    :figure
    :file-name="`${fileName}, ${VIEWS[view]}`"
    :simulated="dataset.simulated"
  />
</template>
