<!-- A short table, which scrolls above a figure. With `chosen`, a row is picked by its first cell. -->
<script setup lang="ts">
import type { TextTable } from '../../../core/views/sessions/table.ts';

defineProps<{ label: string; rows: TextTable; chosen?: string }>();
defineEmits<{ choose: [name: string] }>();
</script>

<template>
  <div tabindex="0" role="group" :aria-label="label">
    <table class="plain-table">
      <thead>
        <tr>
          <th v-for="heading in rows[0]" :key="heading">{{ heading }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="[name, ...cells] in rows.slice(1)" :key="name" :class="{ chosen: name === chosen }">
          <td v-if="chosen === undefined">{{ name }}</td>
          <td v-else>
            <button class="bare" :aria-pressed="name === chosen" @click="$emit('choose', name)">
              {{ name }}
            </button>
          </td>
          <td v-for="(cell, column) in cells" :key="column">{{ cell }}</td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
div {
  flex: none;
  max-height: 18vh;
  overflow: auto;
}

th {
  position: sticky;
  top: 0;
  background: var(--paper);
}

.plain-table :is(th, td) {
  padding-block: 2px;
}

.chosen {
  background: var(--accent-wash);
}
</style>
