<!-- A dialog with a heading and a button to close it. `width` is in pixels, where the window has room. -->
<script setup lang="ts">
import { NButton, NModal } from 'naive-ui';

defineProps<{ title: string; width: number; height?: string }>();
const open = defineModel<boolean>({ required: true });
</script>

<template>
  <NModal v-model:show="open">
    <div
      class="stack dialog"
      role="dialog"
      aria-modal="true"
      :aria-label="title"
      :style="{ width: `${width}px`, height, padding: '16px 20px' }"
    >
      <header class="row">
        <h1 class="fill">{{ title }}</h1>
        <NButton @click="open = false">Close</NButton>
      </header>
      <slot />
    </div>
  </NModal>
</template>
