<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed, ref } from 'vue';
import { methodsText } from '../../../core/views/methods/methods.ts';
import { paperPanels } from '../../../core/views/report/paper-panels.ts';
import type { Drawing } from '../../../core/views/plot/print.ts';
import { csvText } from '../../../core/io/writers/csv-text.ts';
import type { Request } from '../../../electron/contract.ts';
import { api, useSaving, valueOf } from '../../api.ts';
import CopyButton from '../../components/CopyButton.vue';
import NoteList from '../../components/NoteList.vue';
import TabBar from '../../components/TabBar.vue';
import PrintPreview from '../../print/PrintPreview.vue';
import { useDrawing } from '../../print/use-drawing.ts';
import { useWorkspace } from '../../stores/workspace.ts';

const { fitId: id } = defineProps<{ fitId: number }>();
const workspace = useWorkspace();
const saving = useSaving();

const datasetId = workspace.lineage(id).at(-2)?.id as number;
const [results, dataset, components, posterior, repeat] = await Promise.all([
  valueOf(api.getFit({ id })),
  valueOf(api.getDataset({ id: datasetId })),
  // A very wide array source has none, and its sheet goes without them.
  api
    .getComponents({ datasetId, group: null, align: null, first: 0 })
    .then((reply) => (reply.ok && reply.value?.courses) || null),
  valueOf(api.getPosterior({ id })),
  valueOf(api.getCommand({ id })),
]);
const study = { ...results, dataset };
const { sheet, panels, captions } = paperPanels(study, posterior, components, workspace.stateNamesOf(id));
const { drawing, failure } = useDrawing(() => sheet);
const warnings = [...new Set([...dataset.warnings, ...results.fit.warnings])];

const TABS = { methods: 'Methods', captions: 'Captions', command: 'Command' };
const tab = ref<keyof typeof TABS>('methods');
const texts = { methods: methodsText(study), captions, command: repeat.command };
const text = computed(() => texts[tab.value]);

const isSaving = ref(false);

async function save(drawn: Drawing): Promise<void> {
  const written = {
    ...texts,
    command: [`# ${repeat.note.replace(/\s/g, ' ')}`, repeat.command ?? []].flat().join('\n'),
    ...(warnings.length > 0 && { warnings: warnings.join('\n') }),
  };
  const files: Request<'saveFolder'>['files'] = [
    ...(['pdf', 'svg'] as const).map((format) => ({ name: 'figure', content: { format, drawing: drawn } })),
    ...panels.map(({ letter, name, figure }) => ({
      name: `${letter} ${name}`,
      content: { format: 'csv' as const, text: csvText(figure.table) },
    })),
    ...Object.entries(written).map(([name, text]) => ({
      name,
      content: { format: 'txt' as const, text: `${text}\n` },
    })),
  ];
  isSaving.value = true;
  await saving(api.saveFolder({ name: workspace.fileNameOf(id), files }));
  isSaving.value = false;
}
</script>

<template>
  <div class="split fill sheet">
    <PrintPreview :drawing :problem="failure" />
    <div class="stack words">
      <NoteList kind="Warnings" :notes="warnings" />
      <TabBar v-model="tab" :tabs="TABS" />
      <div class="stack fill text" role="document" tabindex="0" :aria-label="TABS[tab]">
        <p v-if="tab !== 'command'">{{ text }}</p>
        <template v-else>
          <code v-if="text"
            ><span v-for="(part, i) in text.split(/(?<= )(?=--)/)" :key="i">{{ part }}</span></code
          >
          <p class="muted">{{ repeat.note }}</p>
        </template>
      </div>
      <div class="row">
        <CopyButton v-if="text" :text :what="`the ${tab}`" />
        <span class="fill" />
        <NButton
          size="small"
          type="primary"
          :disabled="!drawing"
          :loading="isSaving"
          @click="drawing && !isSaving && save(drawing)"
        >
          Save all…
        </NButton>
      </div>
      <p class="help">
        Saves a new folder with the figure as PDF and SVG{{
          drawing && ` (${drawing.widthMm} × ${drawing.heightMm} mm)`
        }}, each panel’s numbers as CSV, and these texts.
      </p>
    </div>
  </div>
</template>

<style scoped>
.sheet {
  gap: 16px;
}

.words {
  flex: none;
  width: 400px;
}

.text {
  overflow-y: auto;
  overflow-wrap: anywhere;
}

.text p {
  white-space: pre-wrap;
}

code {
  padding: 10px;
  border-radius: 4px;
  background: var(--panel);
  font-size: 12px;
}

/* A line breaks between flags, and not at their hyphens. */
code span {
  display: inline-block;
  white-space: pre-wrap;
}
</style>
