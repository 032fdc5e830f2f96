<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed } from 'vue';
import type { Item } from '../../core/project/records.ts';
import type { JobView, State } from '../../electron/contract.ts';
import { percent } from '../format.ts';
import { useWorkspace } from '../stores/workspace.ts';

defineProps<{ project: State['project'] }>();
const workspace = useWorkspace();

interface Row {
  page: { kind: 'item' | 'job'; id: number };
  name: string;
  depth: number;
  note: string;
  failed: boolean;
}

const itemNote = (item: Item): string =>
  item.kind === 'source' && item.outline.simulated ? 'simulated' : item.kind;

function jobNote({ id, status }: JobView): string {
  const fraction = workspace.progress.get(id)?.fraction;
  return fraction ? percent(fraction) : status;
}

function rowsUnder(parent: number | null, depth: number): Row[] {
  const items = workspace
    .childrenOf(parent)
    .flatMap((item): Row[] => [
      { page: { kind: 'item', id: item.id }, name: item.name, depth, note: itemNote(item), failed: false },
      ...rowsUnder(item.id, depth + 1),
    ]);
  const jobs = workspace.jobs
    .filter((job) => job.parent === parent)
    .map((job): Row => ({
      page: { kind: 'job', id: job.id },
      name: job.name,
      depth,
      note: jobNote(job),
      failed: job.status === 'failed' || job.status === 'interrupted',
    }));
  return [...items, ...jobs];
}

const rows = computed(() => rowsUnder(null, 0));

function isShown({ page }: Row): boolean {
  const shown = workspace.state?.view.page;
  return shown?.kind === page.kind && shown.id === page.id;
}
</script>

<template>
  <nav class="stack" aria-label="Project">
    <header class="row">
      <h2 class="fill clipped" :title="project.path">{{ project.name }}</h2>
      <NButton size="small" @click="workspace.setView({ page: null })">Add data</NButton>
    </header>
    <ul v-if="rows.length > 0" class="fill">
      <li v-for="row in rows" :key="`${row.page.kind} ${row.page.id}`" :class="{ top: row.depth === 0 }">
        <button
          class="bare row"
          :style="{ paddingLeft: `${8 + 12 * row.depth}px` }"
          :title="row.name"
          :aria-current="isShown(row) ? 'page' : undefined"
          @click="workspace.setView({ page: row.page })"
        >
          <span class="name fill clipped">{{ row.name }}</span>
          <span class="help" :class="{ failed: row.failed }">{{ row.note }}</span>
        </button>
      </li>
    </ul>
    <p v-else class="help">
      Sessions, their datasets and their fits will be listed here. Each is saved as soon as it is made.
    </p>
  </nav>
</template>

<style scoped>
nav {
  flex: none;
  width: 264px;
  padding: 14px 8px;
  border-right: 1px solid var(--line);
  background: var(--panel);
}

header,
p {
  padding: 0 8px;
}

ul {
  margin: 0;
  padding: 0;
  overflow-y: auto;
  list-style: none;
}

.top:not(:first-child) {
  margin-top: 8px;
}

.top .name {
  font-weight: 600;
}

li button {
  width: 100%;
  padding: 5px 8px;
  border-radius: 4px;
}

li button:hover {
  background: #eaedf1;
}

li button[aria-current] {
  background: var(--accent-wash);
  color: #00568a;
}

.failed {
  color: var(--danger);
}
</style>
