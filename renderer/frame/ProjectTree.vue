<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed, nextTick, reactive, ref, useTemplateRef, watch } from 'vue';
import type { ProjectFile, View } from '../../electron/contract.ts';
import { onCommands } from '../commands.ts';
import { focusPage } from '../focus.ts';
import { reuseEqual } from '../stores/reuse.ts';
import { workspace } from '../stores/workspace.ts';
import { hasSessions, type Row, showsSessions, treeRows } from './tree.ts';
import TreeRow from './TreeRow.vue';

defineProps<{ project: ProjectFile }>();
const list = useTemplateRef('list');

const opened = reactive(new Map<number, boolean>());
/** The item that the page on show belongs to. */
const parent = computed(() => (workspace.shownJob ?? workspace.shownItem)?.parent ?? null);
const trail = computed(() => workspace.lineage(workspace.shownItem?.id ?? parent.value).map(({ id }) => id));
const rowsWith = (opened: Map<number, boolean>): Row[] =>
  treeRows({ childrenOf: workspace.childrenOf, jobs: workspace.jobs, opened, trail: trail.value });
const rows = computed((last?: Row[]) => reuseEqual(last, rowsWith(opened)));

const indexIn = (among: Row[], page: View['page']): number =>
  among.findIndex(({ kind, id }) => kind === page?.kind && id === page.id);
const shown = computed(() => indexIn(rows.value, workspace.page));
/** The row that the keys have moved to, while the focus is in the list. */
const focused = ref<Row | null>(null);
const tabStop = computed(() => Math.max(0, indexIn(rows.value, focused.value ?? workspace.page)));
const buttons = (): HTMLElement[] => [...(list.value?.querySelectorAll('button') ?? [])];

watch(
  () => workspace.page,
  async () => {
    for (const { id } of workspace.lineage(parent.value)) if (opened.get(id) === false) opened.delete(id);
    await nextTick();
    buttons()[shown.value]?.scrollIntoView({ block: 'nearest' });
  },
  { immediate: true },
);

function show(page: View['page'], home: View['home'] = 'welcome'): void {
  workspace.setView({ page, home });
  focusPage();
}
const open = ({ kind, id }: Row): void => show({ kind, id });
const toggle = ({ id, expanded }: Row): void => void opened.set(id, !expanded);

/** Shows the row after or before the one on show. From one fit of a collapsed list, that is the next fit. */
function step(by: 1 | -1): void {
  const unfolded = new Map(opened);
  for (const { id } of workspace.lineage(parent.value)) unfolded.set(id, true);
  const all = rowsWith(unfolded);
  const row = all[indexIn(all, workspace.page) + by];
  if (row) open(row);
}

onCommands({
  addData: () => show(null),
  nextItem: () => step(1),
  previousItem: () => step(-1),
  parentItem: () => parent.value !== null && show({ kind: 'item', id: parent.value }),
});

function onKey(event: KeyboardEvent): void {
  const index = tabStop.value;
  const row = rows.value[index];
  const focus = (to: number): void => buttons()[to]?.focus();
  const action = {
    ArrowDown: () => focus(index + 1),
    ArrowUp: () => focus(index - 1),
    Home: () => focus(0),
    End: () => focus(rows.value.length - 1),
    ArrowRight: () => (row.expanded === false ? toggle(row) : row.expanded && focus(index + 1)),
    ArrowLeft: () =>
      row.expanded ? toggle(row) : focus(indexIn(rows.value, { kind: 'item', id: row.parent ?? 0 })),
    ' ': () => open(row),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}
</script>

<template>
  <nav class="stack" aria-label="Project">
    <header class="row">
      <h2 class="fill clipped" :title="project.path">{{ project.name }}</h2>
      <NButton @click="show(null)">Add data</NButton>
    </header>
    <button
      v-if="hasSessions(workspace.state)"
      class="bare choice across"
      :aria-current="showsSessions(workspace.state) ? 'page' : undefined"
      @click="show(null, 'sessions')"
    >
      Across sessions
    </button>
    <ul
      v-if="rows.length > 0"
      ref="list"
      class="fill"
      @keydown="onKey"
      @focusin="focused = rows[buttons().indexOf($event.target as HTMLElement)] ?? null"
      @focusout="focused = null"
    >
      <TreeRow
        v-for="(row, index) in rows"
        :key="`${row.kind} ${row.id}`"
        :row
        :shown="index === shown"
        :tab-stop="index === tabStop"
        @open="open"
        @toggle="toggle"
      />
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

.across {
  padding: 5px 8px 5px 20px;
  color: var(--accent);
  font-weight: 600;
}

ul {
  margin: 0;
  padding: 0;
  overflow-y: auto;
  list-style: none;
}
</style>
