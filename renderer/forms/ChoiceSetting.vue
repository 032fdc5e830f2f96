<!-- One of a few options, each with its name and its help. The help shown is that of the chosen one. -->
<script setup lang="ts" generic="Choice extends string">
import { NRadio, NRadioGroup } from 'naive-ui';
import FormSetting from './FormSetting.vue';

defineProps<{ label: string; options: Record<Choice, string[]> }>();
const chosen = defineModel<Choice>({ required: true });
</script>

<template>
  <FormSetting :label :help="options[chosen][1]">
    <NRadioGroup v-model:value="chosen" :name="label" size="small">
      <NRadio
        v-for="value in Object.keys(options) as Choice[]"
        :key="value"
        :value
        :label="options[value][0]"
      />
    </NRadioGroup>
  </FormSetting>
</template>
