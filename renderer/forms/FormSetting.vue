<script setup lang="ts">
import { onMounted, onUpdated, useTemplateRef } from 'vue';

/** A short control stands `beside` its label; any other, below it. */
const { label } = defineProps<{ label: string; help: string; beside?: boolean }>();
const root = useTemplateRef('root');

/** naive-ui's select takes no role or name for the element that gets the focus. */
function nameSelects(): void {
  for (const select of root.value?.querySelectorAll('.n-base-selection > [tabindex]') ?? []) {
    select.role = 'combobox';
    select.ariaLabel = label;
  }
}
onMounted(nameSelects);
onUpdated(nameSelects);
</script>

<template>
  <div
    ref="root"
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
