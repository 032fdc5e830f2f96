<!-- The headline numbers of a page. On `oneLine`, they leave a figure the height. -->
<script setup lang="ts">
import type { Fact } from '../../core/views/wording.ts';

defineProps<{ facts: Fact[]; oneLine?: boolean }>();
</script>

<template>
  <dl :class="{ oneLine }">
    <div v-for="[label, value, meaning] in facts" :key="label" :title="meaning">
      <dt class="help">{{ label }}</dt>
      <dd :aria-description="meaning">{{ value }}</dd>
    </div>
  </dl>
</template>

<style scoped>
dl {
  display: flex;
  flex-wrap: wrap;
  gap: 4px 32px;
}

.oneLine {
  gap: 0 20px;
}

.oneLine div {
  display: flex;
  align-items: baseline;
  gap: 6px;
}

dl:not(.oneLine) dd {
  font-size: 15px;
}
</style>
