<!-- Points at one row of the plot in its slot. It lies over the plot, so moving it draws nothing again, and no export has it. -->
<script setup lang="ts">
import { onBeforeUnmount, onMounted, shallowRef, useTemplateRef, watch } from 'vue';

/** The row's middle, on the y axis. */
const { y } = defineProps<{ y: number }>();
const content = useTemplateRef<HTMLElement>('content');
const box = shallowRef<Record<string, string> | null>(null);

function place(): void {
  const plot = content.value?.querySelector<HTMLElement & { layout: { yaxis: { range: number[] } } }>(
    '.js-plotly-plot',
  );
  const area = plot?.querySelector('.nsewdrag')?.getBoundingClientRect();
  box.value = null;
  if (!content.value || !plot || !area) return;
  const [bottom, top] = plot.layout.yaxis.range;
  if (y < top || y > bottom) return;
  const outer = content.value.getBoundingClientRect();
  const row = area.height / (bottom - top);
  const height = Math.max(row, 2);
  box.value = {
    width: `${area.width}px`,
    height: `${height}px`,
    transform: `translate(${area.left - outer.left}px, ${area.top - outer.top + (y - top) * row - height / 2}px)`,
  };
}

// A zoom, a resize and a new figure all move the ticks.
const redrawing = new MutationObserver(place);
onMounted(() => {
  redrawing.observe(content.value as HTMLElement, {
    subtree: true,
    childList: true,
    attributeFilter: ['transform'],
  });
  place();
});
onBeforeUnmount(() => redrawing.disconnect());
watch(() => y, place);
</script>

<template>
  <div class="split fill frame">
    <div ref="content" class="stack fill"><slot /></div>
    <div v-if="box" class="cursor" :style="box" />
  </div>
</template>

<style scoped>
.frame {
  position: relative;
}

.cursor {
  position: absolute;
  outline: 1px solid var(--ink);
  pointer-events: none;
  will-change: transform;
}

.cursor::before {
  position: absolute;
  top: calc(50% - 5px);
  right: -9px;
  border: 5px solid transparent;
  border-right: 8px solid var(--ink);
  border-left: 0;
  content: '';
}
</style>
