<script setup lang="ts">
defineProps<{ notes: string[]; kind: 'Notes' | 'Warnings' }>();
</script>

<template>
  <ul v-if="notes.length > 0" :class="{ warnings: kind === 'Warnings' }" :aria-label="kind" tabindex="0">
    <li v-for="note in notes" :key="note">{{ note }}</li>
  </ul>
</template>

<style scoped>
ul {
  flex: none;
  max-height: 100px;
  margin: 0;
  padding: 6px 12px 6px 26px;
  overflow-y: auto;
  border-left: 3px solid var(--line);
  background: var(--panel);
  font-size: 12px;
}

.warnings {
  border-color: #e69f00;
  background: #fdf6e7;
}
</style>
