<!-- Warnings on one line, which opens to show them whole. -->
<script setup lang="ts">
import { counted } from '../../core/views/wording.ts';
import { inAppWords } from '../forms/wording.ts';
import NoteList from './NoteList.vue';

defineProps<{ warnings: string[] }>();
</script>

<template>
  <details v-if="warnings.length > 0">
    <summary class="clipped">
      <b>{{ counted(warnings.length, 'warning') }}</b>
      <span class="first">{{ inAppWords(warnings.join(' ')) }}</span>
    </summary>
    <NoteList kind="Warnings" :notes="warnings" />
  </details>
</template>

<style scoped>
summary {
  font-size: 12px;
}

summary b {
  margin-right: 4px;
  color: var(--danger);
}

details[open] .first {
  display: none;
}
</style>
