<!-- Whether the data have states: the first thing that a fit's page says. -->
<script setup lang="ts">
import type { Study } from '../../../core/views/methods/methods.ts';
import { type Judged, verdictSentence } from '../../../core/views/verdict/sentence.ts';

defineProps<{ fit: Judged; origin?: Study['origin'] }>();
</script>

<template>
  <p role="note" aria-label="Verdict" :class="fit.evidence?.verdict ?? 'help'">
    {{ verdictSentence(fit, origin) }}
  </p>
</template>

<style scoped>
p:not(.help) {
  padding: 4px 10px;
  border-left: 3px solid var(--warning);
  background: var(--warning-wash);
}

p.states {
  border-color: var(--accent);
  background: var(--accent-wash);
}
</style>
