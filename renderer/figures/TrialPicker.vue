<!-- The trial on show, among those of the raster in its order. -->
<script setup lang="ts">
import { computed } from 'vue';
import StepPicker from '../components/StepPicker.vue';
import { useExploring } from './exploring.ts';

const { hint = '← → to step' } = defineProps<{ hint?: string }>();
const { dataset, sequence, place } = useExploring();

const allNames = Array.from(
  dataset.trialNumbers,
  (row, i) => `Trial ${row + 1}${dataset.trainingBins[i] === 0 ? ', held out' : ''}`,
);
const trials = computed(() => sequence.value.map((own) => allNames[own]));
</script>

<template>
  <StepPicker
    v-model="place"
    label="Trial"
    :hint
    :names="trials"
    help="← and →, or Space and Shift+Space, step in the raster's order. Home and End jump."
  />
</template>
