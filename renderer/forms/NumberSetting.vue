<script setup lang="ts">
import FormSetting from './FormSetting.vue';
import NumberInput from './NumberInput.vue';

defineProps<{ label: string; help: string; unit?: string; scale?: number; automatic?: string }>();
const value = defineModel<number | null>({ required: true });
</script>

<template>
  <FormSetting :label :help beside>
    <NumberInput v-model="value" :label :unit :scale :automatic />
  </FormSetting>
</template>
