<!-- Each file, variable and column of a source with its role, which the user can change. -->
<script setup lang="ts">
import { type DataTableColumns, NButton, NDataTable, NSelect, type SelectOption } from 'naive-ui';
import { h } from 'vue';
import type { GuessId, ImportChoices } from '../../../core/data/source/guesses.ts';
import { type InventoryItem, type Role, ROLE_NAMES, ROLES } from '../../../core/data/source/inventory.ts';
import { sizeText } from '../../format.ts';
import { inAppWords } from '../../forms/wording.ts';
import { useAnswers } from './answers.ts';

const { sourceId, inventory, choices } = defineProps<{
  sourceId: number;
  inventory: InventoryItem[];
  choices: ImportChoices;
}>();
const { draft, answers, isChanged, send } = useAnswers(sourceId, choices);

/** A role takes the place of an earlier answer to the same question. */
const QUESTION_OF: Partial<Record<Role, GuessId>> = {
  spikes: 'spikes',
  unit: 'unitIds',
  start: 'trialStart',
  stop: 'trialStop',
};
const OF_A_FILE: Partial<Record<Role, string>> = {
  trial: 'the table of trials',
  unit: 'a table of units',
  behaviour: 'a table of behaviour or events',
  unused: ROLES.unused,
};
const OPTIONS = {
  variable: ROLE_NAMES.map((value) => ({ value, label: `${value}: ${ROLES[value]}` })),
  file: Object.entries(OF_A_FILE).map(([value, meaning]) => ({ value, label: `${value}: ${meaning}` })),
};
const FOUND = { read: 'read', other: 'used' };

function setRole({ name }: InventoryItem, role: Role | null): void {
  const others = Object.entries(answers.value.roles ?? {}).filter(([other]) => other !== name);
  const roles = Object.fromEntries(role ? [...others, [name, role]] : others);
  draft.roles = Object.keys(roles).length > 0 ? roles : null;
  const question = role && QUESTION_OF[role];
  if (question) draft[question] = null;
}

function roleCell(item: InventoryItem): ReturnType<typeof h> {
  const { name, kind, role } = item;
  const found = role === 'read' || role === 'other' ? FOUND[role] : role;
  const given = Object.entries(answers.value.roles ?? {}).find(([other]) => other === name)?.[1];
  return h(NSelect, {
    size: 'tiny',
    'aria-label': `Role of ${name}`,
    options: OPTIONS[kind],
    value: given ?? found,
    clearable: given !== undefined,
    consistentMenuWidth: false,
    virtualScroll: false,
    renderTag: ({ option }: { option: SelectOption }) => String(option.value),
    onUpdateValue: (value: Role | null) => setRole(item, value),
  });
}

const columns: DataTableColumns<InventoryItem> = [
  { key: 'name', title: 'Name', ellipsis: { tooltip: true }, width: 170 },
  {
    key: 'shape',
    title: 'Size',
    width: 100,
    ellipsis: true,
    render: ({ kind, shape }) => (kind === 'file' ? 'file' : sizeText(shape)),
  },
  { key: 'role', title: 'Role', width: 120, render: roleCell },
  { key: 'detail', title: 'How or why', render: ({ detail }) => inAppWords(detail) },
];
const rows = inventory.toSorted((a, b) => Number(a.kind === 'file') - Number(b.kind === 'file'));
</script>

<template>
  <NDataTable
    class="fill"
    flex-height
    virtual-scroll
    :columns
    :data="rows"
    :row-key="({ name }: InventoryItem) => name"
    :row-class-name="({ role }: InventoryItem) => (role === 'unused' ? 'unused' : '')"
    :min-row-height="29"
  />
  <div class="row">
    <p class="help fill">Choose another role for anything that was taken wrongly or left unused.</p>
    <NButton type="primary" :disabled="!isChanged" @click="send()">Read with these roles</NButton>
  </div>
</template>

<style scoped>
:deep(.unused td) {
  color: var(--muted);
}
</style>
