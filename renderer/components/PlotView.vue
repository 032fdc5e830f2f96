<!-- The one place that talks to plotly. The plot fills the room that it is given. -->
<script setup lang="ts">
import Plotly from 'plotly.js-cartesian-dist-min';
import { onBeforeUnmount, onMounted, useTemplateRef, watch } from 'vue';
import type { Figure } from '../../core/figures/figure.ts';
import { GREY } from '../../core/figures/style.ts';

const props = defineProps<{ figure: Figure; simulated?: boolean }>();
/** A click in the plot area, in the data coordinates of the first axes. */
const emit = defineEmits<{ pick: [{ x: number; y: number }] }>();
const host = useTemplateRef<HTMLElement>('host');

/** In CSS pixels. Four times over, a PNG has 500 dpi across a page of 183 mm. */
const EXPORT = { width: 900, height: 560, pngScale: 4 };

// Inside the plot, so that an exported file carries it too.
const SIMULATED_LABEL = {
  text: 'Simulated data',
  font: { size: 11, color: GREY },
  showarrow: false,
  xref: 'paper',
  x: 1,
  xanchor: 'right',
  yref: 'paper',
  y: 0,
  yanchor: 'top',
  yshift: -26,
} as const;

async function draw(): Promise<void> {
  if (!host.value) return;
  // plotly writes into what it is given.
  const { data, layout } = structuredClone({ data: props.figure.data, layout: props.figure.layout });
  if (props.simulated) layout.annotations = [...(layout.annotations ?? []), SIMULATED_LABEL];
  await Plotly.react(host.value, data, layout, {
    displayModeBar: false,
    showTips: false,
    doubleClick: 'reset',
  });
}

/** plotly's own click event needs a point to hover on, and only its drawn axes convert pixels. */
type DrawnAxis = { _offset: number; p2c: (pixels: number) => number };
type Drawn = HTMLElement & { _fullLayout: { xaxis: DrawnAxis; yaxis: DrawnAxis } };

function pick({ target, isTrusted, clientX, clientY }: MouseEvent): void {
  // plotly sends a click of its own to the plot area after a press that was no drag.
  if (isTrusted || !(target as Element).matches('.nsewdrag')) return;
  const plot = host.value as Drawn;
  const { left, top } = plot.getBoundingClientRect();
  const { xaxis, yaxis } = plot._fullLayout;
  emit('pick', { x: xaxis.p2c(clientX - left - xaxis._offset), y: yaxis.p2c(clientY - top - yaxis._offset) });
}

const resizing = new ResizeObserver(([{ target }]) => void Plotly.Plots.resize(target as HTMLElement));

onMounted(async () => {
  await draw();
  if (host.value) resizing.observe(host.value);
});
watch(() => props.figure, draw);
onBeforeUnmount(() => {
  resizing.disconnect();
  if (host.value) Plotly.purge(host.value);
});

/** The bytes of a file that shows the plot, at its present zoom. */
async function render(format: 'svg' | 'png'): Promise<Uint8Array<ArrayBuffer>> {
  const { width, height, pngScale } = EXPORT;
  const scale = format === 'png' ? pngScale : 1;
  const url = await Plotly.toImage(host.value as HTMLElement, { format, width, height, scale });
  const content = url.slice(url.indexOf(',') + 1);
  if (format === 'svg') return new TextEncoder().encode(decodeURIComponent(content));
  return Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
}

defineExpose({ render });
</script>

<template>
  <div class="fill room">
    <div ref="host" class="plot" role="img" :aria-label="figure.caption" @click="pick" />
  </div>
</template>

<style scoped>
.room {
  position: relative;
}

.plot {
  position: absolute;
  inset: 0;
  overflow: hidden;
}
</style>
