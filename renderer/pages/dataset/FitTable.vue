<!-- A dataset's fits. Each family of emissions has a table of its own, as their scores are in different units. -->
<script setup lang="ts">
import { computed } from 'vue';
import { EMISSION_FAMILIES } from '../../../core/ssm/emissions/families.ts';
import type { TextTable } from '../../../core/views/entry.ts';
import TableView from '../../figures/TableView.vue';
import { verdictLabel } from '../../../core/views/verdict/sentence.ts';
import { fixed } from '../../../core/views/wording.ts';
import { duration } from '../../format.ts';
import { workspace } from '../../stores/workspace.ts';

const { datasetId } = defineProps<{ datasetId: number }>();

const score = (value: number | null): string => (value === null ? '–' : fixed(value, 3));

const tables = computed(() =>
  Object.entries(EMISSION_FAMILIES).flatMap(([family, { label, counts }]): TextTable[] => {
    const rows = workspace
      .childrenOf(datasetId)
      .filter((child) => child.kind === 'fit')
      .filter(({ outline }) => outline.emissions === family)
      .map(({ id, name, outline }) => [
        [{ text: name, to: id }],
        verdictLabel(outline.verdict),
        String(outline.activeStates),
        String(outline.latents),
        score(outline.heldOutPerBin),
        ...(counts ? [score(outline.bitsPerSpike)] : []),
        duration(outline.seconds),
      ]);
    const scores = ['Score (nats/bin)', ...(counts ? ['Co-smoothing (bits/spike)'] : [])];
    const [title, columns] = [`${label} fits`, ['Name', 'Verdict', 'States', 'Latents', ...scores, 'Time']];
    return rows.length > 0 ? [{ title, heading: title, columns, rows, words: [0, 1] }] : [];
  }),
);
</script>

<template>
  <TableView v-for="table in tables" :key="table.title" :table />
  <p v-if="tables.length > 0" class="help">
    States are those with 1% of the bins or more. A higher score predicts the held-out data better. Scores of
    Gaussian fits and of fits to counts are in different units. Compare says which differences are more than
    chance.
  </p>
  <p v-else class="help">No fit yet. Choose a model on the right, and fit it.</p>
</template>
