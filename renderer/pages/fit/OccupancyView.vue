<script setup lang="ts">
import { computed } from 'vue';
import { dwellFigure, occupancyFigure, transitionFigure } from '../../../core/views/states/occupancy.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import ViewSwitch from '../../components/ViewSwitch.vue';
import { useDrafts } from '../../stores/drafts.ts';
import { useExploring } from './exploring.ts';
import SelectionPanel from './SelectionPanel.vue';

defineProps<{ fileName: string }>();
const { fitId, dataset, fit, look, arrangement, columns } = useExploring();

const VIEWS = { occupancy: 'Over time', dwell: 'Dwell times', transitions: 'Transitions' };
const FIGURES = { occupancy: occupancyFigure, dwell: dwellFigure, transitions: transitionFigure };
const own = useDrafts().draftOf(`occupancy ${fitId}`, { view: 'occupancy' as keyof typeof VIEWS });
const figure = computed(() =>
  FIGURES[own.view]({
    dataset: { ...dataset, conditions: columns.value },
    z: fit.posterior.z,
    column: arrangement.value.group,
    align: arrangement.value.align,
    ...look.value,
  }),
);
</script>

<template>
  <SelectionPanel :follows="own.view === 'occupancy' ? ['align', 'group'] : ['group']">
    <div class="row toolbar"><ViewSwitch v-model="own.view" label="Figure" :options="VIEWS" /></div>
    <FigurePanel
      :key="own.view"
      :figure
      :file-name="`${fileName}, ${VIEWS[own.view]}`"
      :simulated="dataset.simulated"
    />
  </SelectionPanel>
</template>
