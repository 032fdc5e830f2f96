<script setup lang="ts">
import { computed, ref, shallowRef } from 'vue';
import type { Components } from '../../core/analysis/components.ts';
import { COMPONENT_PANELS, componentCourses, varianceFigure } from '../../core/figures/components.ts';
import type { Item, LightDataset } from '../../core/project/records.ts';
import { api, valueOf } from '../api.ts';
import { pageNames } from '../format.ts';
import { useWorkspace } from '../stores/workspace.ts';
import FigurePanel from './FigurePanel.vue';
import GroupPicker from './GroupPicker.vue';
import StepPicker from './StepPicker.vue';
import ViewSwitch from './ViewSwitch.vue';

const { item, dataset } = defineProps<{ item: Item; dataset: LightDataset }>();
const workspace = useWorkspace();

const components = shallowRef<Components>();
const problem = ref<string>();
valueOf(api.getComponents({ id: item.id })).then(
  (value) => (components.value = value),
  (error: Error) => (problem.value = error.message),
);

const VIEWS = { time: 'Over time', variance: 'Variance explained' };
const view = ref<keyof typeof VIEWS>('time');
const group = ref<string | null>(null);
const page = ref(0);
const scored = computed(
  () => (components.value?.scores.length ?? 0) / dataset.offsets[dataset.offsets.length - 1],
);
const figure = computed(
  () =>
    components.value &&
    (view.value === 'time'
      ? componentCourses(dataset, components.value, group.value, page.value * COMPONENT_PANELS)
      : varianceFigure(dataset, components.value)),
);
</script>

<template>
  <p v-if="problem" class="centred muted" role="alert">{{ problem }}</p>
  <template v-else-if="scored > 0 && figure">
    <div class="row toolbar">
      <ViewSwitch v-model="view" label="Figure" :options="VIEWS" />
      <template v-if="view === 'time'">
        <GroupPicker v-model="group" :dataset />
        <StepPicker v-model="page" label="Components" :names="pageNames('PCs', scored, COMPONENT_PANELS)" />
      </template>
    </div>
    <FigurePanel
      :key="view"
      :figure
      :file-name="`${workspace.fileNameOf(item.id)}, Components, ${VIEWS[view]}`"
      :simulated="dataset.simulated"
    />
  </template>
  <p v-else-if="components" class="centred muted">
    No channel varies in the training bins, so there are no principal components.
  </p>
  <p v-else class="centred muted" role="status">Finding the principal components…</p>
</template>
