<script setup lang="ts">
import notices from '../../docs/third-party-notices.md?raw';
import licence from '../../LICENSE?raw';
import { description, version } from '../../package.json';

/** The page's words without its marks for headings, links and code. */
const plainNotices = notices.replace(/^#+ |^```.*\n/gm, '').replace(/\[(.*?)\]\(.*?\)/g, '$1');
</script>

<template>
  <div class="stack">
    <p>Version {{ version }}. {{ description }}.</p>
    <h2>Licences</h2>
    <pre>{{ licence }}</pre>
    <pre>{{ plainNotices }}</pre>
  </div>
</template>

<style scoped>
pre {
  margin: 0;
  padding: 12px;
  border-radius: 4px;
  background: var(--panel);
  font: inherit;
  white-space: pre-wrap;
}
</style>
