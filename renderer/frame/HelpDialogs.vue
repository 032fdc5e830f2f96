<script setup lang="ts">
import { NButton, NModal } from 'naive-ui';
import { defineAsyncComponent, ref } from 'vue';
import { WINDOW_COMMANDS } from '../../core/commands.ts';
import { onCommands } from '../commands.ts';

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
  <NModal v-model:show="open">
    <div class="stack sheet" role="dialog" aria-modal="true" :aria-label="WINDOW_COMMANDS[sheet].label">
      <header class="row">
        <h1 class="fill">{{ WINDOW_COMMANDS[sheet].label }}</h1>
        <NButton size="small" @click="open = false">Close</NButton>
      </header>
      <component :is="SHEETS[sheet]" class="content" tabindex="0" />
    </div>
  </NModal>
</template>

<style scoped>
.sheet {
  width: min(900px, 94vw);
  max-height: 92vh;
  padding: 18px 24px 22px;
  border: 1px solid var(--line);
  border-radius: 6px;
  background: var(--paper);
}

.content {
  overflow-y: auto;
}
</style>
