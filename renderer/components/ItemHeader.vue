<script setup lang="ts">
import { NButton } from 'naive-ui';
import type { Item } from '../../core/store/records.ts';
import { runCommand } from '../commands.ts';
import PageHeader from './PageHeader.vue';

defineProps<{ item: Item }>();
</script>

<template>
  <PageHeader
    :title="item.name"
    :parent="item.parent"
    :simulated="item.kind === 'source' && item.outline.simulated"
  >
    <template #above><slot /></template>
    <slot name="actions" />
    <NButton size="small" quaternary @click="runCommand('rename')">Rename</NButton>
    <NButton size="small" quaternary @click="runCommand('remove')">Delete</NButton>
  </PageHeader>
</template>
