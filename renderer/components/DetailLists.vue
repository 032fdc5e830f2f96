<!-- Lists of facts in a column. -->
<script setup lang="ts">
import type { Fact } from '../../core/views/wording.ts';
import FactList from './FactList.vue';

defineProps<{ lists: Record<string, Fact[]> }>();
</script>

<template>
  <div class="stack lists">
    <FactList v-for="(facts, title) in lists" :key="title" :title :facts />
  </div>
</template>

<style scoped>
.lists {
  flex: none;
  gap: 20px;
  width: 440px;
  margin-right: 16px;
  overflow-y: auto;
}
</style>
