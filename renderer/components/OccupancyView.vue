<script setup lang="ts">
import { computed, ref } from 'vue';
import { dwellFigure, occupancyFigure, transitionFigure } from '../../core/figures/occupancy.ts';
import FigurePanel from './FigurePanel.vue';
import type { FitViewProps } from './fit-view-props.ts';
import GroupPicker from './GroupPicker.vue';
import ViewSwitch from './ViewSwitch.vue';

const { dataset, fit, names } = defineProps<FitViewProps>();
const group = defineModel<string | null>('group', { required: true });

const VIEWS = { occupancy: 'Over time', dwell: 'Dwell times', transitions: 'Transitions' };
const FIGURES = { occupancy: occupancyFigure, dwell: dwellFigure, transitions: transitionFigure };
const view = ref<keyof typeof VIEWS>('occupancy');
const figure = computed(() =>
  FIGURES[view.value]({ dataset, z: fit.posterior.z, names, column: group.value }),
);
</script>

<template>
  <div class="row toolbar">
    <ViewSwitch v-model="view" label="Figure" :options="VIEWS" />
    <GroupPicker v-model="group" :dataset />
  </div>
  <FigurePanel
    :key="view"
    :figure
    :file-name="`${fileName}, ${VIEWS[view]}`"
    :simulated="dataset.simulated"
  />
</template>
