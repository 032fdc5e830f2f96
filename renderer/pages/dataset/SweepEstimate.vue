<!-- Times a sweep for as long as it is on show, and again when its settings change. -->
<script setup lang="ts">
import { onScopeDispose, ref, watch } from 'vue';
import { counted } from '../../../core/views/wording.ts';
import { countCells, estimateText, type SweepSpec } from '../../../core/operations/sweep-spec.ts';
import { api } from '../../api.ts';

const { datasetId, sweep } = defineProps<{ datasetId: number; sweep: SweepSpec }>();

/** Long enough to type the next digit. */
const PAUSE_MILLISECONDS = 400;

const text = ref('');
const failed = ref(false);
watch(
  () => JSON.stringify(sweep),
  (_now, _before, onCleanup) => {
    let isStale = false;
    [text.value, failed.value] = [
      `${counted(countCells(sweep), 'fit')}: timing a few, for an estimate…`,
      false,
    ];
    const pause = setTimeout(async () => {
      const outcome = await api.estimateSweep({ datasetId, sweep });
      if (isStale) return;
      if (!outcome.ok) [text.value, failed.value] = [outcome.message, true];
      else if (outcome.value) text.value = estimateText(sweep, outcome.value);
    }, PAUSE_MILLISECONDS);
    onCleanup(() => {
      isStale = true;
      clearTimeout(pause);
    });
  },
  { immediate: true },
);
onScopeDispose(() => void api.stopEstimating(undefined));
</script>

<template>
  <p role="status" :class="{ failed }">{{ text }}</p>
</template>

<style scoped>
p {
  position: sticky;
  bottom: -16px;
  margin-bottom: -16px;
  padding: 8px 0;
  background: var(--panel);
  font-weight: 600;
}

.failed {
  color: var(--danger);
}
</style>
