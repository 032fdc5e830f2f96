<!-- One of many, by its index: from a list that can be searched, or step by step. It is not there if there is only one. -->
<script setup lang="ts">
import { NButton, NSelect } from 'naive-ui';
import { computed } from 'vue';
import FormSetting from '../forms/FormSetting.vue';

const { names } = defineProps<{ label: string; help: string; names: string[] }>();
const index = defineModel<number>({ required: true });
const options = computed(() => names.map((label, value) => ({ label, value })));

/** A menu that is as wide as its names draws them all at once. */
const MOST_DRAWN = 50;
</script>

<template>
  <FormSetting v-if="names.length > 1" :label :help brief>
    <NSelect
      v-model:value="index"
      filterable
      placement="bottom-end"
      :options
      :consistent-menu-width="names.length > MOST_DRAWN"
    />
    <NButton :aria-label="`${label}: previous`" :disabled="index === 0" @click="index--">‹</NButton>
    <NButton :aria-label="`${label}: next`" :disabled="index === names.length - 1" @click="index++"
      >›</NButton
    >
  </FormSetting>
</template>
