<!-- A control with its label and its help. -->
<script setup lang="ts">
import type { Directive } from 'vue';

/**
 * A short control stands `beside` its label; any other, below it. A `brief` one is next to a figure, where there
 * is room for a `hint`, but not to print its help.
 */
defineProps<{ label: string; help: string; beside?: boolean; brief?: boolean; hint?: string }>();

/** Names the selects inside an element. naive-ui's takes no role or name for the part that gets the focus. */
const vNameSelects: Directive<HTMLElement, string> = (root, { value }) => {
  for (const select of root.querySelectorAll('.n-base-selection > [tabindex], .n-base-selection input')) {
    select.ariaLabel = value;
    if (select.tagName !== 'INPUT') select.role = 'combobox';
  }
};
</script>

<template>
  <div
    v-name-selects="label"
    class="setting"
    :class="{ beside, brief }"
    role="group"
    :aria-label="label"
    :aria-description="help"
    :title="brief ? help : undefined"
  >
    <template v-if="brief">
      <span class="split help"
        ><span class="fill">{{ label }}</span
        >{{ hint }}</span
      >
      <div class="row"><slot /></div>
    </template>
    <template v-else>
      <span class="label">{{ label }}</span>
      <slot />
      <p class="help">{{ help }}</p>
    </template>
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

.brief,
.brief > .row {
  gap: 0 4px;
}

.brief :deep(.n-select) {
  min-width: 0;
}

.label {
  font-weight: 600;
}

p {
  grid-column: 1 / -1;
}
</style>
