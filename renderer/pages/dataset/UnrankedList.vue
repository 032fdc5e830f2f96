<script setup lang="ts">
import type { Unranked } from '../../../core/analysis/compare/ranking.ts';
import { useWorkspace } from '../../stores/workspace.ts';

defineProps<{ unranked: Unranked[] }>();
const workspace = useWorkspace();
</script>

<template>
  <section v-if="unranked.length > 0" aria-label="Not ranked">
    <h2>Not ranked</h2>
    <table class="plain-table">
      <tbody>
        <tr v-for="{ name, reason, fits } in unranked" :key="fits[0]">
          <td>
            <button class="bare" @click="workspace.showItem(fits[0])">{{ name }}</button>
          </td>
          <td class="muted">{{ reason }}</td>
        </tr>
      </tbody>
    </table>
  </section>
</template>

<style scoped>
.plain-table td.muted {
  text-align: left;
}
</style>
