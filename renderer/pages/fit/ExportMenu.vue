<script setup lang="ts">
import { NButton, NDropdown } from 'naive-ui';
import { ref } from 'vue';
import {
  APP_EXPORT_KINDS,
  type AppExportKind,
  APP_EXPORTS,
} from '../../../core/store/exports/export-kinds.ts';
import { api, useSaving } from '../../api.ts';
import { useExploring } from '../../figures/exploring.ts';

const { fileName } = defineProps<{ fileName: string }>();
const { fitId, shown } = useExploring();
const saving = useSaving();
const exporting = ref(false);

const options = APP_EXPORT_KINDS.map((key) => ({
  key,
  label: `${APP_EXPORTS[key].label} (.${APP_EXPORTS[key].extension})`,
}));

async function save(format: AppExportKind): Promise<void> {
  exporting.value = true;
  await saving(api.exportFit({ id: fitId, name: fileName, format, selection: shown.value }));
  exporting.value = false;
}
</script>

<template>
  <NDropdown trigger="click" size="small" placement="bottom-end" :options @select="save">
    <NButton size="small" aria-haspopup="menu" :loading="exporting">Export results…</NButton>
  </NDropdown>
</template>
