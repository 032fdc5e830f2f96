<!-- Lists of facts, by their headings. One with no facts is left out. A `column` leaves room beside it. -->
<script setup lang="ts">
import type { Fact } from '../../core/views/wording.ts';

defineProps<{ lists: Record<string, Fact[]>; column?: boolean }>();
</script>

<template>
  <div class="stack" :class="{ column }">
    <section v-for="[title, facts] in Object.entries(lists).filter(([, own]) => own.length > 0)" :key="title">
      <h2>{{ title }}</h2>
      <dl>
        <template v-for="([label, value], index) in facts" :key="index">
          <dt class="muted">{{ label }}</dt>
          <dd>{{ value }}</dd>
        </template>
      </dl>
    </section>
  </div>
</template>

<style scoped>
.column {
  flex: none;
  width: 456px;
  padding-right: 16px;
  overflow-y: auto;
}

dl {
  display: grid;
  grid-template-columns: 150px 1fr;
  gap: 4px 12px;
  margin-top: 6px;
  overflow-wrap: anywhere;
}
</style>
