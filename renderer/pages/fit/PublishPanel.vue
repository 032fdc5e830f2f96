<!-- A button that brings up a fit's figure for a paper, with its captions, methods and command. -->
<script setup lang="ts">
import { NButton } from 'naive-ui';
import { ref } from 'vue';
import PageBoundary from '../../components/PageBoundary.vue';
import WideDialog from '../../components/WideDialog.vue';
import PublishSheet from './PublishSheet.vue';

const open = ref(false);
</script>

<template>
  <NButton aria-haspopup="dialog" @click="open = true">Publish…</NButton>
  <WideDialog v-model="open" title="Publish the figure, methods and command" :width="1400" height="94vh">
    <PageBoundary><PublishSheet /></PageBoundary>
  </WideDialog>
</template>
