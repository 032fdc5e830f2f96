<!-- The sessions of a pool, and what they share. -->
<script setup lang="ts">
import { computed } from 'vue';
import type { Member, Pool } from '../../../core/analysis/sessions/pool.ts';
import { sum } from '../../../core/numerics/dense.ts';
import FactList from '../../components/FactList.vue';
import { useWorkspace } from '../../stores/workspace.ts';
import LeftOutList from './LeftOutList.vue';

const { pool } = defineProps<{ pool: Pool }>();
const workspace = useWorkspace();
const facts = computed(() =>
  Object.entries(pool.setup).map(([name, value]): [string, string] => [
    name[0].toUpperCase() + name.slice(1),
    value,
  ]),
);
const countsOf = ({ digests, models }: Member): number[] => [
  digests.length,
  models.length,
  sum(models.map(({ fits }) => fits)),
];
</script>

<template>
  <FactList title="What they share" :facts />
  <LeftOutList :left-out="pool.leftOut" />
  <table class="plain-table" aria-label="Sessions">
    <thead>
      <tr>
        <th v-for="heading in ['Session', 'Folds', 'Models', 'Fits']" :key="heading">{{ heading }}</th>
      </tr>
    </thead>
    <tbody>
      <tr v-for="member in pool.members" :key="member.id">
        <td>
          <button class="bare" @click="workspace.showItem(member.id)">{{ member.name }}</button>
        </td>
        <td v-for="(count, column) in countsOf(member)" :key="column">{{ count }}</td>
      </tr>
    </tbody>
  </table>
</template>
