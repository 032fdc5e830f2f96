<!-- Takes files that are dropped anywhere on the window, also over a dialog. -->
<script setup lang="ts">
import { ref } from 'vue';
import { api, attempt } from '../api.ts';

/** How many elements the drag is inside: it enters the next before it leaves the last. */
const depth = ref(0);

function onFiles(
  type: 'dragenter' | 'dragleave' | 'dragover' | 'drop',
  act?: (files: File[]) => unknown,
): void {
  window.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    act?.([...event.dataTransfer.files]);
  });
}

onFiles('dragenter', () => depth.value++);
onFiles('dragleave', () => depth.value--);
onFiles('dragover');
onFiles('drop', async (files) => {
  depth.value = 0;
  for (const file of files) await attempt(api.dropSource(file));
});
// No pointer event comes during a drag. This ends one whose element was removed before it could be left.
window.addEventListener('pointermove', () => (depth.value = 0));
</script>

<template>
  <div v-if="depth > 0" class="split target">
    <div class="centred">
      <h2>Drop to open</h2>
      <p class="muted">
        A recording or a session’s folder joins this project. A project file opens in its place.
      </p>
    </div>
  </div>
</template>

<style scoped>
.target {
  position: fixed;
  z-index: 9000;
  inset: 8px;
  border: 2px dashed var(--accent);
  border-radius: 8px;
  background: color-mix(in srgb, var(--accent-wash) 94%, transparent);
  text-align: center;
  pointer-events: none;
}

h2 {
  font-size: 19px;
}
</style>
