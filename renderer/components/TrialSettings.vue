<!-- How a dataset's selection aligns, groups and sorts its trials. -->
<script setup lang="ts">
import { NButton, NSelect } from 'naive-ui';
import { computed } from 'vue';
import { groupingColumns } from '../../core/analysis/trials/trial-groups.ts';
import { alignableEvents, trialColumns } from '../../core/analysis/trials/trial-order.ts';
import type { LightDataset } from '../../core/store/records.ts';
import type { Selection } from '../../core/views/selection.ts';
import SideSetting from './SideSetting.vue';

const props = defineProps<{ selection: Selection; dataset: LightDataset; follows: string[] }>();
const { selection, dataset } = props;

/** '' stands for none, as a list shows no entry for null. */
const choices = (none: string, names: string[]): { label: string; value: string }[] => [
  { label: none, value: '' },
  ...names.map((name) => ({ label: name, value: name })),
];
const events = alignableEvents(dataset).map(({ name }) => name);
const varying = computed(() =>
  groupingColumns({ ...dataset, conditions: trialColumns(dataset, selection.align) }),
);
/** A choice that is no longer on offer counts as none. */
const among = (names: string[], chosen: string | null): string => names.find((name) => name === chosen) ?? '';
const LIST = { size: 'small', consistentMenuWidth: false, placement: 'bottom-end' } as const;

function align(event: string): void {
  selection.align = event || null;
  selection.event = event || dataset.alignedTo;
}
</script>

<template>
  <SideSetting
    v-if="follows.includes('align') && events.length > 0"
    label="Align to"
    help="The event at time 0. Trials that lack it are left out."
  >
    <NSelect
      v-bind="LIST"
      :value="among(events, selection.align)"
      :options="choices(dataset.alignedTo ?? 'Start of the trial', events)"
      @update:value="align"
    />
  </SideSetting>
  <SideSetting
    v-if="follows.includes('group') && varying.length > 0"
    label="Group by"
    help="A trial column or an event's latency. One with many values is cut into quartiles."
  >
    <NSelect
      v-bind="LIST"
      :value="among(varying, selection.group)"
      :options="choices('Nothing', varying)"
      @update:value="selection.group = $event || null"
    />
  </SideSetting>
  <SideSetting
    v-if="follows.includes('sort') && dataset.trialNumbers.length > 1"
    label="Sort by"
    help="Orders the trials within each group. The arrow reverses the order."
  >
    <NSelect
      v-bind="LIST"
      :value="among(varying, selection.sort)"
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
</template>
