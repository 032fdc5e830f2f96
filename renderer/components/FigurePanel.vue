<script setup lang="ts">
import { NButton } from 'naive-ui';
import { ref, useTemplateRef } from 'vue';
import type { Figure } from '../../core/figures/figure.ts';
import { api, useSaving } from '../api.ts';
import PlotView from './PlotView.vue';

const props = defineProps<{ figure: Figure; fileName: string; simulated: boolean }>();
defineEmits<{ pick: [{ x: number; y: number }] }>();
const plot = useTemplateRef('plot');
const saving = useSaving();
const exporting = ref(false);

async function save(format: 'svg' | 'png'): Promise<void> {
  if (!plot.value || exporting.value) return;
  exporting.value = true;
  const bytes = await plot.value.render(format).finally(() => (exporting.value = false));
  await saving(api.saveFigure({ name: props.fileName, format, bytes }));
}
</script>

<template>
  <figure class="stack fill" :aria-busy="exporting">
    <PlotView ref="plot" :figure :simulated @pick="$emit('pick', $event)" />
    <div class="row foot">
      <figcaption class="help fill">{{ figure.caption }}</figcaption>
      <div>
        <div class="row">
          <NButton size="small" @click="save('svg')">Export SVG</NButton>
          <NButton size="small" @click="save('png')">Export PNG</NButton>
        </div>
        <p class="help hint">Drag to {{ figure.layout.dragmode ?? 'zoom' }}, double-click to reset</p>
      </div>
    </div>
  </figure>
</template>

<style scoped>
figure {
  gap: 4px;
  min-height: 320px;
}

.foot {
  align-items: start;
  gap: 20px;
}

.foot .row {
  justify-content: end;
}

.hint {
  margin-top: 4px;
  font-size: 11px;
}
</style>
