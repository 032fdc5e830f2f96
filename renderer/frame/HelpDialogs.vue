<script setup lang="ts">
import { defineAsyncComponent, ref } from 'vue';
import { WINDOW_COMMANDS } from '../../core/commands.ts';
import { onCommands } from '../commands.ts';
import WideDialog from '../components/WideDialog.vue';

const SHEETS = {
  shortcuts: defineAsyncComponent(() => import('./ShortcutSheet.vue')),
  about: defineAsyncComponent(() => import('./AboutSheet.vue')),
};
const sheet = ref<keyof typeof SHEETS>('shortcuts');
const open = ref(false);

function show(name: keyof typeof SHEETS): void {
  sheet.value = name;
  open.value = true;
}
onCommands({ shortcuts: () => show('shortcuts'), about: () => show('about') });
</script>

<template>
  <WideDialog v-model="open" :title="WINDOW_COMMANDS[sheet].label" :width="900">
    <component :is="SHEETS[sheet]" class="scrolls" tabindex="0" />
  </WideDialog>
</template>
