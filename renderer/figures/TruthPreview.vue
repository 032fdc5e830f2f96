<!-- The states and latents that a simulation or a sample was drawn with. -->
<script setup lang="ts">
import { computed, ref } from 'vue';
import type { ArraySummary, Truth } from '../../core/data/source/summary.ts';
import { truthFigures } from '../../core/views/source/truth.ts';
import FigurePanel from '../components/FigurePanel.vue';
import ViewSwitch from '../components/ViewSwitch.vue';

const { summary, truth } = defineProps<{ summary: ArraySummary; truth: Truth; name: string }>();

const VIEWS = { states: 'States', latents: 'Latents' };
const view = ref<keyof typeof VIEWS>('states');
const trial = ref(0);
const figures = computed(() => truthFigures(summary, truth, trial.value));

function open({ y }: { y: number }): void {
  if (view.value === 'states' && Math.round(y) - 1 in truth.offsets.subarray(1))
    [trial.value, view.value] = [Math.round(y) - 1, 'latents'];
}
</script>

<template>
  <div class="row toolbar"><ViewSwitch v-model="view" label="Figure" :options="VIEWS" /></div>
  <FigurePanel
    :figure="figures[+(view === 'latents')]"
    :file-name="`${name}, ${VIEWS[view]}`"
    simulated
    @pick="open"
  />
</template>
