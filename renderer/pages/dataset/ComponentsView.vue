<script setup lang="ts">
import { computed, ref } from 'vue';
import { COMPONENT_PANELS } from '../../../core/views/dataset/components.ts';
import type { Item, LightDataset } from '../../../core/store/records.ts';
import type { Outcome, Reply } from '../../../electron/contract.ts';
import { api } from '../../api.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import ReplyStatus from '../../components/ReplyStatus.vue';
import StepPicker from '../../components/StepPicker.vue';
import TrialSettings from '../../components/TrialSettings.vue';
import ViewSwitch from '../../components/ViewSwitch.vue';
import { pageNames } from '../../format.ts';
import { remembering } from '../../replies.ts';
import { useSelections } from '../../stores/selection.ts';
import { useWorkspace } from '../../stores/workspace.ts';

const { item, dataset } = defineProps<{ item: Item; dataset: LightDataset }>();
const workspace = useWorkspace();
const selection = useSelections().selectionOf(item.id);

const VIEWS = { time: 'Over time', variance: 'Variance explained' };
const view = ref<keyof typeof VIEWS>('time');
const page = ref(0);

const components = remembering(api.getComponents);
/** The last figure stays up until the next has come. */
const reply = computed<Outcome<Reply<'getComponents'>> | null>((before = null) => {
  const { group, align } = selection;
  return components({ datasetId: item.id, group, align, first: page.value * COMPONENT_PANELS }) ?? before;
});
</script>

<template>
  <ReplyStatus v-if="!reply?.ok" :reply waiting="Finding the principal components…" />
  <template v-else-if="reply.value">
    <div class="row toolbar">
      <ViewSwitch v-model="view" label="Figure" :options="VIEWS" />
      <StepPicker
        v-if="view === 'time'"
        v-model="page"
        label="Components"
        :names="pageNames('PCs', reply.value.count, COMPONENT_PANELS)"
      />
    </div>
    <div v-if="view === 'time'" class="row settings">
      <TrialSettings :dataset-id="item.id" :dataset :follows="['align', 'group']" />
    </div>
    <FigurePanel
      :key="view"
      :figure="view === 'time' ? reply.value.courses : reply.value.variance"
      :file-name="`${workspace.fileNameOf(item.id)}, Components, ${VIEWS[view]}`"
      :simulated="dataset.simulated"
    />
  </template>
  <p v-else class="centred muted">
    No channel varies in the training bins, so there are no principal components.
  </p>
</template>

<style scoped>
.settings > :deep(*) {
  width: 216px;
}
</style>
