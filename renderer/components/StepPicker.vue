<!-- One of many, by its index: from a list that can be searched, or step by step. -->
<script setup lang="ts">
import { NButton, NSelect } from 'naive-ui';
import { computed } from 'vue';
import { vNameSelects } from './name-selects.ts';

const { names } = defineProps<{ label: string; names: string[] }>();
const index = defineModel<number>({ required: true });
const options = computed(() => names.map((label, value) => ({ label, value })));
</script>

<template>
  <div v-if="names.length > 1" v-name-selects="label" class="row" role="group" :aria-label="label">
    <NSelect v-model:value="index" size="small" filterable :options />
    <NButton size="small" :aria-label="`${label}: previous`" :disabled="index === 0" @click="index--"
      >‹</NButton
    >
    <NButton
      size="small"
      :aria-label="`${label}: next`"
      :disabled="index === names.length - 1"
      @click="index++"
      >›</NButton
    >
  </div>
</template>

<style scoped>
.row {
  gap: 4px;
}

.n-select {
  flex: 1 1 auto;
  width: 168px;
  min-width: 0;
}
</style>
