<script setup lang="ts">
import { NButton, NDropdown, useMessage } from 'naive-ui';
import { ref } from 'vue';
import { EXPORT_KINDS, type ExportKind, EXPORTS } from '../../core/jobs/export-kinds.ts';
import { api, useAttempt } from '../api.ts';

const { fitId, fileName } = defineProps<{ fitId: number; fileName: string }>();
const attempt = useAttempt();
const message = useMessage();
const exporting = ref(false);

const options = EXPORT_KINDS.map((key) => ({
  key,
  label: `${EXPORTS[key].label} (.${EXPORTS[key].extension})`,
}));

async function save(format: ExportKind): Promise<void> {
  exporting.value = true;
  const path = await attempt(api.exportFit({ id: fitId, name: fileName, format }));
  exporting.value = false;
  if (path) message.success(`Saved ${path}`);
}
</script>

<template>
  <NDropdown trigger="click" size="small" placement="bottom-end" :options @select="save">
    <NButton size="small" aria-haspopup="menu" :loading="exporting">Export results…</NButton>
  </NDropdown>
</template>
