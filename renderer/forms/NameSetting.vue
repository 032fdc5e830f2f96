<!-- One of some names, or several. Left empty, it is null, which `automatic` explains. -->
<script setup lang="ts" generic="Value extends string | string[]">
import { NSelect } from 'naive-ui';
import FormSetting from './FormSetting.vue';

const { automatic = 'automatic' } = defineProps<{
  label: string;
  help: string;
  names: string[];
  automatic?: string;
  multiple?: boolean;
}>();
const chosen = defineModel<Value | null>({ required: true });

function choose(value: Value | null): void {
  chosen.value = value?.length ? (value.slice() as Value) : null;
}
</script>

<template>
  <FormSetting :label :help beside>
    <NSelect
      size="small"
      clearable
      :multiple
      :placeholder="automatic"
      :options="names.map((name) => ({ label: name, value: name }))"
      :consistent-menu-width="false"
      :value="chosen"
      @update:value="choose"
    />
  </FormSetting>
</template>
