<script setup lang="ts">
import { vNameSelects } from '../components/name-selects.ts';

/** A short control stands `beside` its label; any other, below it. */
defineProps<{ label: string; help: string; beside?: boolean }>();
</script>

<template>
  <div
    v-name-selects="label"
    class="setting"
    :class="{ beside }"
    role="group"
    :aria-label="label"
    :aria-description="help"
  >
    <span class="label">{{ label }}</span>
    <slot />
    <p class="help">{{ help }}</p>
  </div>
</template>

<style scoped>
.setting {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  align-items: center;
  gap: 3px 8px;
}

.beside {
  grid-template-columns: 1fr 156px;
}

.label {
  font-weight: 600;
}

p {
  grid-column: 1 / -1;
}
</style>
