<!-- One of a few options. The help is that of the chosen one. -->
<script setup lang="ts" generic="Choice extends string">
import { NRadio, NRadioGroup } from 'naive-ui';
import FormSetting from './FormSetting.vue';

defineProps<{ label: string; options: Record<Choice, string>; help: Record<Choice, string> }>();
const chosen = defineModel<Choice>({ required: true });
</script>

<template>
  <FormSetting :label :help="help[chosen]">
    <NRadioGroup v-model:value="chosen" :name="label" size="small">
      <NRadio v-for="(text, value) in options" :key="value" :value :label="String(text)" />
    </NRadioGroup>
  </FormSetting>
</template>
