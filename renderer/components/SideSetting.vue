<!-- A setting in the column beside a figure, which has no room to print its help. -->
<script setup lang="ts">
import { vNameSelects } from './name-selects.ts';

defineProps<{ label: string; help: string; hint?: string }>();
</script>

<template>
  <div
    v-name-selects="label"
    class="setting"
    role="group"
    :aria-label="label"
    :aria-description="help"
    :title="help"
  >
    <p class="split help">
      <span class="fill">{{ label }}</span>{{ hint }}
    </p>
    <div class="row"><slot /></div>
  </div>
</template>

<style scoped>
.row {
  gap: 4px;
}

.row :deep(.n-select) {
  flex: 1;
  min-width: 0;
}
</style>
