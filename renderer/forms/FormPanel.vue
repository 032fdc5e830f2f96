<script setup lang="ts">
import { NButton } from 'naive-ui';
import { inAppWords } from './wording.ts';

/** While there is a `problem`, it is shown, and the form cannot be sent. */
defineProps<{ title: string; action: string; problem: string | null }>();
defineEmits<{ submit: [] }>();
</script>

<template>
  <form :aria-label="title" @submit.prevent="problem === null && $emit('submit')">
    <h2>{{ title }}</h2>
    <div class="stack fill settings"><slot /></div>
    <footer class="stack">
      <p v-if="problem" class="problem" role="alert">{{ inAppWords(problem) }}</p>
      <div v-else-if="$slots.outcome" role="status"><slot name="outcome" /></div>
      <div class="row">
        <slot name="cancel" />
        <NButton size="medium" class="fill" type="primary" attr-type="submit" :disabled="problem !== null">{{
          action
        }}</NButton>
      </div>
    </footer>
  </form>
</template>

<style scoped>
form {
  display: flex;
  flex: none;
  flex-direction: column;
  width: 328px;
  border-left: 1px solid var(--line);
  background: var(--panel);
}

h2 {
  padding: 18px 18px 8px;
}

.settings {
  padding: 4px 18px 16px;
  overflow-y: auto;
}

footer {
  gap: 8px;
  padding: 10px 18px 14px;
  border-top: 1px solid var(--line);
}

/* A label belongs to the box before it, and must look so. */
.settings :deep(:is(.n-radio__label, .n-checkbox__label)) {
  padding: 0 2px 0 5px;
}

.settings :deep(:is(.n-radio, .n-checkbox)) {
  margin-right: 12px;
}

.settings :deep(summary) {
  color: var(--accent);
}

.settings :deep(details[open] > summary) {
  margin-bottom: 12px;
}

.problem {
  color: var(--danger);
}
</style>
