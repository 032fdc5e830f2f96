<!-- Chooses between the figures of one tab. -->
<script setup lang="ts" generic="Choice extends string">
import { NRadioButton, NRadioGroup } from 'naive-ui';

defineProps<{ label: string; options: Partial<Record<Choice, string>> }>();
const chosen = defineModel<Choice>({ required: true });
</script>

<template>
  <NRadioGroup v-model:value="chosen" size="small" role="radiogroup" :name="label" :aria-label="label">
    <NRadioButton v-for="(text, value) in options" :key="value" :value :label="String(text)" />
  </NRadioGroup>
</template>
