<!-- naive-ui's slider has no role or name for a screen reader. -->
<script setup lang="ts">
defineProps<{ label: string; min: number; max: number; step?: number }>();
const value = defineModel<number>({ required: true });
</script>

<template>
  <input v-model.number="value" type="range" :min :max :step :aria-label="label" />
</template>

<style scoped>
input {
  margin: 0;
  accent-color: var(--accent);
}
</style>
