<script setup lang="ts">
import { computed, ref } from 'vue';
import type { Pool } from '../../../core/analysis/sessions/pool.ts';
import { poolScores, referencesOf } from '../../../core/analysis/sessions/scores.ts';
import { scoresOverSessions } from '../../../core/views/sessions/figures.ts';
import { scoreTable } from '../../../core/views/sessions/table.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import LeftOutList from './LeftOutList.vue';
import PoolChoice from './PoolChoice.vue';
import TextTable from './TextTable.vue';

const { pool } = defineProps<{ pool: Pool; fileName: string }>();
const references = computed(() => referencesOf(pool));
const chosen = ref('');
const reference = computed(
  () => references.value.find(({ key }) => key === chosen.value) ?? references.value.at(0),
);
const scores = computed(() => reference.value && poolScores(pool, reference.value));
const figure = computed(() => scores.value?.gains.length && scoresOverSessions(scores.value));
</script>

<template>
  <PoolChoice
    v-if="reference"
    label="Against"
    help="Scores compare only within a session, so each is shown less this one’s."
    :choices="references"
    :chosen="reference.key"
    @choose="chosen = $event"
  />
  <template v-if="scores && figure">
    <TextTable label="Scores across sessions" :rows="scoreTable(scores)" />
    <FigurePanel
      :style="{ minHeight: `${Math.max(320, 200 + 28 * scores.gains.length)}px` }"
      :figure
      :file-name="`${fileName}, scores`"
      :simulated="pool.simulated"
    />
  </template>
  <p v-else class="centred muted">These sessions have no held-out scores to compare.</p>
  <LeftOutList :left-out="[...pool.leftOut, ...(scores?.leftOut ?? [])]" />
</template>
