<!-- The headline numbers of a page. -->
<script setup lang="ts">
import type { Fact } from '../../core/views/wording.ts';

defineProps<{ facts: Fact[] }>();
</script>

<template>
  <dl>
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

dd {
  font-size: 15px;
}
</style>
