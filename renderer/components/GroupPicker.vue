<!-- The trial column that a figure's trials are split by, or null. -->
<script setup lang="ts">
import { NSelect } from 'naive-ui';
import { computed } from 'vue';
import { groupingColumns, MOST_GROUPS } from '../../core/analysis/trial-groups.ts';
import type { LightDataset } from '../../core/project/records.ts';

const { dataset } = defineProps<{ dataset: LightDataset }>();
const column = defineModel<string | null>({ required: true });
const columns = computed(() => groupingColumns(dataset));
const options = computed(() => ['Nothing', ...columns.value].map((label, i) => ({ label, value: i - 1 })));
const HELP = `Splits the trials by a trial column. Numbers with more than ${MOST_GROUPS} values are cut into quartiles.`;
</script>

<template>
  <div v-if="columns.length > 0" class="row" role="group" aria-label="Group by" :title="HELP">
    Group by
    <NSelect
      :value="columns.findIndex((name) => name === column)"
      size="small"
      filterable
      :consistent-menu-width="false"
      :options
      @update:value="column = columns[$event] ?? null"
    />
  </div>
</template>

<style scoped>
.n-select {
  width: 168px;
}
</style>
