<script setup lang="ts">
import { computed } from 'vue';
import { useWorkspace } from '../stores/workspace.ts';

const props = defineProps<{ title: string; parent: number | null; simulated?: boolean }>();
const workspace = useWorkspace();
const ancestors = computed(() => workspace.lineage(props.parent));
const isSimulated = computed(
  () => props.simulated || ancestors.value.some((item) => item.kind === 'source' && item.outline.simulated),
);
</script>

<template>
  <header>
    <p class="row help">
      <template v-for="ancestor in ancestors" :key="ancestor.id">
        <button class="bare clipped" @click="workspace.showItem(ancestor.id)">{{ ancestor.name }}</button>
        <span aria-hidden="true">›</span>
      </template>
      <slot name="above" />
    </p>
    <div class="row">
      <h1 class="clipped" :title>{{ title }}</h1>
      <span v-if="isSimulated" class="simulated">Simulated data</span>
      <span class="fill" />
      <slot />
    </div>
  </header>
</template>

<style scoped>
p {
  height: 17px;
}

p button:hover {
  color: var(--accent);
}

.simulated {
  flex: none;
  padding: 1px 7px;
  border: 1px solid var(--warning);
  border-radius: 4px;
  background: var(--warning-wash);
  font-size: 12px;
}
</style>
