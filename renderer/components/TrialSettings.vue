<!-- How a dataset's selection aligns, groups and sorts its trials. -->
<script setup lang="ts">
import { NButton, NSelect } from 'naive-ui';
import { computed } from 'vue';
import { groupingColumns } from '../../core/analysis/trials/trial-groups.ts';
import { alignableEvents, trialColumns } from '../../core/analysis/trials/trial-order.ts';
import type { LightDataset } from '../../core/store/records.ts';
import type { Selection } from '../../core/views/selection.ts';
import FormSetting from '../forms/FormSetting.vue';

const props = defineProps<{ selection: Selection; dataset: LightDataset; follows: string[] }>();
const { selection, dataset } = props;

const events = alignableEvents(dataset).map(({ name }) => name);
const lists = computed(() => {
  const names = groupingColumns({ ...dataset, conditions: trialColumns(dataset, selection.align) });
  const all = [
    {
      key: 'align',
      label: 'Align to',
      help: 'The event at time 0. Trials that lack it are left out.',
      none: dataset.alignedTo ?? 'Start of the trial',
      names: events,
    },
    {
      key: 'group',
      label: 'Group by',
      help: "A trial column or an event's latency. One with many values is cut into quartiles.",
      none: 'Nothing',
      names,
    },
    {
      key: 'sort',
      label: 'Sort by',
      help: 'Orders the trials within each group. The arrow reverses the order.',
      none: 'Trial number',
      names,
    },
  ];
  return all.filter(
    ({ key, names }) =>
      props.follows.includes(key) && (key === 'sort' ? dataset.trialNumbers.length > 1 : names.length > 0),
  );
});

/** '' stands for none, as a list shows no entry for null. So does a choice that is no longer on offer. */
function choose(key: string, name: string): void {
  selection[key] = name || null;
  if (key === 'align') selection.event = name || dataset.alignedTo;
}

const reverse = (): boolean => (selection.descending = !selection.descending);
</script>

<template>
  <FormSetting v-for="{ key, label, help, none, names } in lists" :key :label :help brief>
    <NSelect
      placement="bottom-end"
      :consistent-menu-width="false"
      :value="names.find((name) => name === selection[key]) ?? ''"
      :options="['', ...names].map((value) => ({ value, label: value || none }))"
      @update:value="choose(key, $event)"
    />
    <NButton
      v-if="key === 'sort'"
      aria-label="Reverse the order"
      :aria-pressed="selection.descending"
      @click="reverse"
    >
      {{ selection.descending ? '↑' : '↓' }}
    </NButton>
  </FormSetting>
</template>
