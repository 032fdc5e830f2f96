<!-- A component of its own, so that a job's progress draws one row again and not the list. -->
<script setup lang="ts">
import { computed } from 'vue';
import { percent } from '../../core/views/wording.ts';
import { workspace } from '../stores/workspace.ts';
import type { Row } from './tree.ts';

/** The Tab key stops at one row of the list. */
const { row } = defineProps<{ row: Row; shown: boolean; tabStop: boolean }>();
defineEmits<{ open: [row: Row]; toggle: [row: Row] }>();

const note = computed(() => {
  const fraction = row.kind === 'job' && workspace.progress.get(row.id)?.fraction;
  return fraction ? percent(fraction) : row.note;
});
</script>

<template>
  <li :class="{ top: row.depth === 0 }" :aria-level="row.depth + 1">
    <button
      class="bare choice"
      :style="{ paddingLeft: `${10 * row.depth}px` }"
      :title="row.name"
      :data-item="row.kind === 'item' ? row.id : ''"
      :tabindex="tabStop ? 0 : -1"
      :aria-current="shown ? 'page' : undefined"
      :aria-expanded="row.expanded"
      @click="$emit('open', row)"
    >
      <span v-if="row.expanded !== undefined" class="arrow" @click.stop="$emit('toggle', row)" />
      <span class="name">{{ row.name }}</span>
      <span class="help" :class="{ failed: row.failed }">{{ note }}</span>
    </button>
  </li>
</template>

<style scoped>
.top:not(:first-child) {
  margin-top: 8px;
}

button {
  display: grid;
  grid-template-columns: 20px minmax(0, 1fr) auto;
  align-items: baseline;
  padding-right: 8px;
}

button[aria-current] {
  color: var(--accent-hover);
}

.arrow {
  display: grid;
  align-self: start;
  place-content: center;
  height: 29px;
  color: var(--muted);
}

.arrow::before {
  content: '';
  width: 6px;
  height: 6px;
  border: solid;
  border-width: 0 1.5px 1.5px 0;
  rotate: -45deg;
}

[aria-expanded='true'] > .arrow::before {
  rotate: 45deg;
}

/* Names differ at their ends, as in a sweep, so a long one wraps. */
.name {
  display: -webkit-box;
  grid-column: 2;
  margin: 5px 8px 5px 0;
  overflow: hidden;
  overflow-wrap: anywhere;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 3;
}

.top .name {
  font-weight: 600;
}

.failed {
  color: var(--danger);
}
</style>
