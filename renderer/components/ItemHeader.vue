<script setup lang="ts">
import { NButton, NInput, NModal } from 'naive-ui';
import { computed, ref } from 'vue';
import type { Item } from '../../core/project/records.ts';
import { api, useAttempt } from '../api.ts';
import { counted } from '../format.ts';
import { useWorkspace } from '../stores/workspace.ts';
import PageHeader from './PageHeader.vue';

const props = defineProps<{ item: Item }>();
const workspace = useWorkspace();
const attempt = useAttempt();
const renaming = ref(false);
const deleting = ref(false);
const newName = ref('');

function beginRenaming(): void {
  newName.value = props.item.name;
  renaming.value = true;
}

function rename(): void {
  renaming.value = false;
  if (newName.value.trim()) void attempt(api.renameItem({ id: props.item.id, name: newName.value }));
}

const remove = (): void => void attempt(api.removeItem({ id: props.item.id }));

const goesWithIt = computed(() => {
  const children = workspace.childrenOf(props.item.id);
  const below = [...children, ...children.flatMap(({ id }) => workspace.childrenOf(id))];
  const kinds = ['dataset', 'fit', 'decoding'].flatMap((kind) => {
    const count = below.filter((item) => item.kind === kind).length;
    return count > 0 ? [counted(count, kind)] : [];
  });
  return new Intl.ListFormat('en-GB').format(kinds);
});
</script>

<template>
  <PageHeader
    :title="item.name"
    :parent="item.parent"
    :simulated="item.kind === 'source' && item.outline.simulated"
  >
    <template #above><slot /></template>
    <slot name="actions" />
    <NButton size="small" quaternary @click="beginRenaming">Rename</NButton>
    <NButton size="small" quaternary @click="deleting = true">Delete</NButton>
    <NModal
      v-model:show="renaming"
      preset="dialog"
      :title="`Rename this ${item.kind}`"
      :show-icon="false"
      :closable="false"
      positive-text="Rename"
      negative-text="Cancel"
      @positive-click="rename"
    >
      <NInput
        v-model:value="newName"
        :maxlength="200"
        :input-props="{ 'aria-label': 'Name' }"
        @keydown.enter.prevent="rename"
      />
    </NModal>
    <NModal
      v-model:show="deleting"
      preset="dialog"
      type="error"
      :title="`Delete this ${item.kind}?`"
      :show-icon="false"
      :closable="false"
      positive-text="Delete"
      negative-text="Keep"
      @positive-click="remove"
    >
      “{{ item.name }}” will be removed from the project{{ goesWithIt && `, with its ${goesWithIt}` }}. This
      cannot be undone.
      <template v-if="item.kind === 'source'">The recording’s own files are not touched.</template>
    </NModal>
  </PageHeader>
</template>
