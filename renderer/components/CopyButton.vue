<script setup lang="ts">
import { NButton, useMessage } from 'naive-ui';
import { api, valueOf } from '../api.ts';

/** `what` names the text, as in "the caption" */
const { text, what } = defineProps<{ text: string; what: string }>();
const message = useMessage();

async function copy(): Promise<void> {
  await valueOf(api.copyText({ text }));
  message.success(`Copied ${what}`);
}
</script>

<template>
  <NButton @click="copy">Copy {{ what }}</NButton>
</template>
