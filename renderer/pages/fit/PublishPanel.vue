<!-- A button that brings up a fit's figure for a paper, with its captions, methods and command. -->
<script setup lang="ts">
import { NButton, NModal } from 'naive-ui';
import { ref } from 'vue';
import PageBoundary from '../../components/PageBoundary.vue';
import PublishSheet from './PublishSheet.vue';

const open = ref(false);
</script>

<template>
  <NButton size="small" aria-haspopup="dialog" @click="open = true">Publish…</NButton>
  <NModal v-model:show="open">
    <div class="stack dialog" role="dialog" aria-modal="true" aria-label="Publish">
      <div class="row">
        <h2 class="fill">Figure, methods and command</h2>
        <NButton size="small" @click="open = false">Close</NButton>
      </div>
      <PageBoundary><PublishSheet /></PageBoundary>
    </div>
  </NModal>
</template>

<style scoped>
.dialog {
  width: min(1400px, 96vw);
  height: 94vh;
  padding: 14px 16px 16px;
  border-radius: 6px;
  background: var(--paper);
}
</style>
