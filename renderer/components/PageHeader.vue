<!-- The heading of an item's page, of a job's, or of any other by its name. The slot has its actions. -->
<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed } from 'vue';
import type { Item } from '../../core/store/records.ts';
import { runCommand } from '../commands.ts';
import { workspace } from '../stores/workspace.ts';

const props = defineProps<{ of: Pick<Item, 'name' | 'parent'>; path?: string; simulated?: boolean }>();
const ancestors = computed(() => workspace.lineage(props.of.parent));
const source = computed(() => ancestors.value.at(0) ?? workspace.shownItem);
const isSimulated = computed(
  () => props.simulated || (source.value?.kind === 'source' && source.value.outline.simulated),
);
</script>

<template>
  <header>
    <p class="row help">
      <template v-for="ancestor in ancestors" :key="ancestor.id">
        <button class="bare clipped" @click="workspace.showItem(ancestor.id)">{{ ancestor.name }}</button>
        <span aria-hidden="true">›</span>
      </template>
      <span v-if="path" class="clipped" :title="path">{{ path }}</span>
    </p>
    <div class="row">
      <h1 class="clipped" :title="of.name">{{ of.name }}</h1>
      <span v-if="isSimulated" class="simulated">Simulated data</span>
      <span class="fill" />
      <slot />
      <template v-if="workspace.shownItem">
        <NButton quaternary @click="runCommand('rename')">Rename</NButton>
        <NButton quaternary @click="runCommand('remove')">Delete</NButton>
      </template>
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
