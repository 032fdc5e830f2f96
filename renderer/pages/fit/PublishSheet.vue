<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed, ref } from 'vue';
import { methodsText } from '../../../core/views/methods/methods.ts';
import type { Drawing } from '../../../core/views/plot/print.ts';
import { csvText } from '../../../core/io/writers/csv-text.ts';
import type { Request } from '../../../electron/contract.ts';
import { api, useSaving, valueOf } from '../../api.ts';
import CopyButton from '../../components/CopyButton.vue';
import NoteList from '../../components/NoteList.vue';
import TabBar from '../../components/TabBar.vue';
import { useExploring } from '../../figures/exploring.ts';
import PrintPreview from '../../print/PrintPreview.vue';
import { useDrawing } from '../../print/use-drawing.ts';
import { workspace } from '../../stores/workspace.ts';

const { fitId: id, dataset, shown } = useExploring();
const { saving, isSaving } = useSaving();

const [results, sheet, repeat] = await Promise.all([
  valueOf(api.getFit({ id })),
  valueOf(api.getSheet({ fitId: id, shown: shown.value })),
  valueOf(api.getCommand({ id })),
]);
const { drawing, failure } = useDrawing(() => sheet);
const warnings = [...new Set([...dataset.warnings, ...results.fit.warnings])];

const TABS = { methods: 'Methods', captions: 'Captions', command: 'Command' };
const tab = ref<keyof typeof TABS>('methods');
const texts = {
  methods: methodsText({ ...results, dataset }),
  captions: sheet.captions,
  command: repeat.command,
};
const text = computed(() => texts[tab.value]);

function save(drawn: Drawing): void {
  const written = {
    ...texts,
    command: [`# ${repeat.note.replace(/\s/g, ' ')}`, repeat.command ?? []].flat().join('\n'),
    ...(warnings.length > 0 && { warnings: warnings.join('\n') }),
  };
  const files: Request<'saveFolder'>['files'] = [
    ...(['pdf', 'svg'] as const).map((format) => ({ name: 'figure', content: { format, drawing: drawn } })),
    ...sheet.rows
      .flatMap(({ panels }) => panels)
      .map(({ letter, name, figure }) => ({
        name: `${letter} ${name}`,
        content: { format: 'csv' as const, text: csvText(figure.table) },
      })),
    ...Object.entries(written).map(([name, text]) => ({
      name,
      content: { format: 'txt' as const, text: `${text}\n` },
    })),
  ];
  void saving(() => api.saveFolder({ name: workspace.fileNameOf(id), files }));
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
        <NButton type="primary" :disabled="!drawing" :loading="isSaving" @click="drawing && save(drawing)">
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
