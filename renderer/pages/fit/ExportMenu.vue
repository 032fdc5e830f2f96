<script setup lang="ts">
import { NButton, NDropdown } from 'naive-ui';
import {
  APP_EXPORT_KINDS,
  type AppExportKind,
  APP_EXPORTS,
} from '../../../core/store/exports/export-kinds.ts';
import { api, useSaving } from '../../api.ts';
import { useExploring } from '../../figures/exploring.ts';

const { fileName } = defineProps<{ fileName: string }>();
const { fitId, shown } = useExploring();
const { saving, isSaving } = useSaving();

const options = APP_EXPORT_KINDS.map((key) => ({
  key,
  label: `${APP_EXPORTS[key].label} (.${APP_EXPORTS[key].extension})`,
}));

const save = (format: AppExportKind): Promise<boolean> =>
  saving(() => api.exportFit({ id: fitId, name: fileName, format, selection: shown.value }));
</script>

<template>
  <NDropdown trigger="click" size="small" placement="bottom-end" :options @select="save">
    <NButton aria-haspopup="menu" :loading="isSaving">Export results…</NButton>
  </NDropdown>
</template>
