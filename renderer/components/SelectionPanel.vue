<!-- A view with the selection beside it: the parts that it follows, its own settings, and the states. -->
<script setup lang="ts">
import { NButton, NSelect } from 'naive-ui';
import { computed } from 'vue';
import { groupingColumns } from '../../core/analysis/trial-groups.ts';
import { alignableEvents } from '../../core/analysis/trial-order.ts';
import { useExploring } from '../exploring.ts';
import { trialNames } from '../format.ts';
import SideSetting from './SideSetting.vue';
import StateList from './StateList.vue';
import StepPicker from './StepPicker.vue';

const { hint = '← → to step' } = defineProps<{
  follows: ('trial' | 'align' | 'group' | 'sort')[];
  hint?: string;
}>();
const { dataset, selection, arrangement, columns, sequence, trial } = useExploring();

const allNames = trialNames(dataset);
const trials = computed(() => sequence.value.map((own) => allNames[own]));
const place = computed({
  get: () => sequence.value.indexOf(trial.value),
  set: (value) => (trial.value = sequence.value[value]),
});

/** '' stands for none, as a list shows no entry for null. */
const choices = (none: string, names: string[]): { label: string; value: string }[] => [
  { label: none, value: '' },
  ...names.map((name) => ({ label: name, value: name })),
];
const events = choices(
  dataset.alignedTo ?? 'Start of the trial',
  alignableEvents(dataset).map(({ name }) => name),
);
const varying = computed(() => groupingColumns({ ...dataset, conditions: columns.value }));
const LIST = { size: 'small', consistentMenuWidth: false, placement: 'bottom-end' } as const;

function align(event: string): void {
  selection.align = event || null;
  selection.event = event || dataset.alignedTo;
}
</script>

<template>
  <div class="split fill">
    <div class="stack fill view"><slot /></div>
    <aside class="stack" aria-label="Selection">
      <SideSetting
        v-if="follows.includes('trial') && trials.length > 1"
        label="Trial"
        :hint
        help="← and →, or Space and Shift+Space, step in the raster's order. Home and End jump."
      >
        <StepPicker
          v-model="place"
          class="fill"
          label="Trial"
          :names="trials"
          role="none"
          :aria-label="null"
        />
      </SideSetting>
      <SideSetting
        v-if="follows.includes('align') && events.length > 1"
        label="Align to"
        help="The event at time 0. Trials that lack it are left out."
      >
        <NSelect v-bind="LIST" :value="arrangement.align ?? ''" :options="events" @update:value="align" />
      </SideSetting>
      <SideSetting
        v-if="follows.includes('group') && varying.length > 0"
        label="Group by"
        help="A trial column or an event's latency. One with many values is cut into quartiles."
      >
        <NSelect
          v-bind="LIST"
          :value="arrangement.group ?? ''"
          :options="choices('Nothing', varying)"
          @update:value="selection.group = $event || null"
        />
      </SideSetting>
      <SideSetting
        v-if="follows.includes('sort') && trials.length > 1"
        label="Sort by"
        help="Orders the trials within each group. The arrow reverses the order."
      >
        <NSelect
          v-bind="LIST"
          :value="arrangement.sort ?? ''"
          :options="choices('Trial number', varying)"
          @update:value="selection.sort = $event || null"
        />
        <NButton
          size="small"
          aria-label="Reverse the order"
          :aria-pressed="selection.descending"
          @click="selection.descending = !selection.descending"
          >{{ selection.descending ? '↑' : '↓' }}</NButton
        >
      </SideSetting>
      <slot name="settings" />
      <StateList />
    </aside>
  </div>
</template>

<style scoped>
.view {
  position: relative;
  gap: 8px;
  overflow-y: auto;
}

aside {
  flex: none;
  gap: 6px;
  width: 216px;
  margin-left: 12px;
  padding: 0 2px 2px 12px;
  overflow-y: auto;
  border-left: 1px solid var(--line);
}

aside :deep(.n-button) {
  padding: 0 8px;
}
</style>
