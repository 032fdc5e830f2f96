<!-- The fits of one dataset's folds, by their held-out scores. -->
<script setup lang="ts">
import { computed } from 'vue';
import type { Comparison } from '../../../core/analysis/compare/comparison.ts';
import { fitsOn, type RankedRow } from '../../../core/analysis/compare/ranking.ts';
import { comparisonScores } from '../../../core/views/compare/scores.ts';
import { COLUMNS, extentText, rankingCells, verdictOf } from '../../../core/views/compare/table.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import NoteList from '../../components/NoteList.vue';
import { useWorkspace } from '../../stores/workspace.ts';
import { EMISSION_FAMILIES } from '../../../core/ssm/emissions/families.ts';

const { ranking, fold } = defineProps<{
  ranking: Comparison['rankings'][number];
  /** That of the dataset on show. */
  fold: number;
  fileName: string;
  simulated: boolean;
}>();
const workspace = useWorkspace();

const cells = computed(() => rankingCells(ranking));
const figure = computed(() => comparisonScores(ranking));
const label = computed(() => `${EMISSION_FAMILIES[ranking.emissions].label} scores`);
const notes = computed(() => [
  ...(ranking.differs ? [`Not ranked with the first table. ${ranking.differs}`] : []),
  ...ranking.notes,
]);

/** The first seed's fits on this fold: the best model's, and this row's. */
function pairOf(row: RankedRow): number[] {
  if (row.best) return fitsOn(row, fold).slice(0, 2);
  return [...ranking.rows.filter(({ best }) => best), row].flatMap((own) => fitsOn(own, fold).slice(0, 1));
}
</script>

<template>
  <section class="stack ranking" :aria-label="label">
    <div>
      <h2>{{ verdictOf(ranking) }}</h2>
      <p class="help">{{ label }} in nats a bin, on {{ extentText(ranking) }}.</p>
    </div>
    <NoteList kind="Warnings" :notes />
    <div class="scrolled" tabindex="0" role="group" aria-label="Table of scores">
      <table class="plain-table" :aria-label="label">
        <thead>
          <tr>
            <th v-for="[heading, meaning] in COLUMNS" :key="heading" :title="meaning">{{ heading }}</th>
            <td />
          </tr>
        </thead>
        <tbody>
          <tr v-for="(row, index) in ranking.rows" :key="row.name" :class="{ simplest: row.simplest }">
            <td>
              <button
                v-if="row.candidate"
                class="bare"
                title="Open the fit of its first seed"
                @click="workspace.showItem(fitsOn(row, fold)[0] ?? row.candidate.fits[0].id)"
              >
                {{ row.name }}
              </button>
              <template v-else>{{ row.name }}</template>
            </td>
            <td v-for="(text, column) in cells[index].slice(1)" :key="column">{{ text }}</td>
            <td>
              <button
                v-if="pairOf(row).length === 2"
                class="bare"
                @click="workspace.setView({ pair: pairOf(row), datasetTab: 'pair' })"
              >
                {{ row.best ? 'Two seeds' : 'Beside best' }}
              </button>
            </td>
          </tr>
        </tbody>
      </table>
    </div>
    <FigurePanel :figure :file-name="`${fileName}, ${label}`" :simulated />
  </section>
</template>

<style scoped>
.ranking {
  flex: 1 0 auto;
  gap: 8px;
}

.ranking > figure {
  min-height: 350px;
}

.scrolled {
  flex: none;
  max-height: 30vh;
  overflow: auto;
}

.plain-table :is(th, td) {
  padding: 2px 6px;
  white-space: nowrap;
}

.plain-table :is(th, td):nth-child(2) {
  text-align: left;
}

thead {
  position: sticky;
  top: 0;
  background: var(--paper);
}

.simplest {
  background: var(--accent-wash);
}
</style>
