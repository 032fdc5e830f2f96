<script setup lang="ts">
import type { Fact } from '../../core/views/wording.ts';

defineProps<{ title: string; facts: Fact[] }>();
</script>

<template>
  <section>
    <h2>{{ title }}</h2>
    <dl>
      <template v-for="([label, value, meaning], index) in facts" :key="index">
        <dt class="muted">{{ label }}</dt>
        <dd>
          {{ value }}
          <span v-if="meaning" class="help">{{ meaning }}</span>
        </dd>
      </template>
    </dl>
  </section>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: 150px 1fr;
  gap: 4px 12px;
  margin-top: 6px;
  overflow-wrap: anywhere;
}

span {
  margin-left: 6px;
}
</style>
