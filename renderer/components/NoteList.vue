<script setup lang="ts">
import { inAppWords } from '../forms/wording.ts';

defineProps<{ notes: string[]; kind: 'Notes' | 'Warnings' }>();
</script>

<template>
  <ul v-if="notes.length > 0" :class="{ warnings: kind === 'Warnings' }" :aria-label="kind">
    <li v-for="note in notes" :key="note">{{ inAppWords(note) }}</li>
  </ul>
</template>

<style scoped>
ul {
  display: grid;
  flex: none;
  gap: 0.3em;
  margin: 0;
  padding: 6px 12px 6px 26px;
}

.warnings {
  max-height: 112px;
  overflow-y: auto;
  border-left: 3px solid var(--warning);
  background: var(--warning-wash);
  font-size: 12px;
}
</style>
