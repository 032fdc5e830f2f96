<!-- Stands in for a page while it loads, and when it fails. The rest of the window stays usable. -->
<script setup lang="ts">
import { NAlert, NButton } from 'naive-ui';
import { onErrorCaptured, ref } from 'vue';

const failure = ref<string | null>(null);
onErrorCaptured((error) => {
  failure.value ??= error.message;
});
</script>

<template>
  <NAlert v-if="failure" class="centred failure" type="error" title="This page could not be shown">
    <p>{{ failure }}</p>
    <NButton @click="failure = null">Try again</NButton>
  </NAlert>
  <Suspense v-else>
    <slot />
    <template #fallback><p class="centred muted" role="status">Loading…</p></template>
  </Suspense>
</template>

<style scoped>
.failure {
  max-width: 560px;
  overflow-wrap: anywhere;
}

.failure p {
  margin-bottom: 8px;
}
</style>
