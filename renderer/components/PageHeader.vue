<script setup lang="ts">
import { NTag } from 'naive-ui';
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
      <h1 class="clipped">{{ title }}</h1>
      <NTag v-if="isSimulated" size="small" type="warning" :color="{ textColor: '#7a4a00' }"
        >Simulated data</NTag
      >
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
</style>
