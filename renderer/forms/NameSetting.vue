<!-- One of some names, or several. Left empty, it is null, which `automatic` explains. Other attributes are the list's. -->
<script setup lang="ts" generic="Value extends string | string[]">
import { NSelect } from 'naive-ui';
import FormSetting from './FormSetting.vue';

defineOptions({ inheritAttrs: false });
const { automatic = 'automatic' } = defineProps<{
  label: string;
  help: string;
  names: (string | { label: string; value: string })[];
  automatic?: string;
}>();
const chosen = defineModel<Value | null>({ required: true });

function choose(value: Value | null): void {
  chosen.value = value?.length ? (value.slice() as Value) : null;
}
</script>

<template>
  <FormSetting :label :help beside>
    <NSelect
      clearable
      :placeholder="automatic"
      :options="names.map((name) => (typeof name === 'string' ? { label: name, value: name } : name))"
      :consistent-menu-width="false"
      :value="chosen"
      v-bind="$attrs"
      @update:value="choose"
    />
  </FormSetting>
</template>
