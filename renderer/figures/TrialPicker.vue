<!-- The trial on show, among those of the raster in its order. -->
<script setup lang="ts">
import { computed } from 'vue';
import SideSetting from '../components/SideSetting.vue';
import StepPicker from '../components/StepPicker.vue';
import { trialNames } from '../format.ts';
import { useExploring } from './exploring.ts';

const { hint = '← → to step' } = defineProps<{ hint?: string }>();
const { dataset, sequence, trial } = useExploring();

const allNames = trialNames(dataset);
const trials = computed(() => sequence.value.map((own) => allNames[own]));
const place = computed({
  get: () => sequence.value.indexOf(trial.value),
  set: (value) => (trial.value = sequence.value[value]),
});
</script>

<template>
  <SideSetting
    v-if="trials.length > 1"
    label="Trial"
    :hint
    help="← and →, or Space and Shift+Space, step in the raster's order. Home and End jump."
  >
    <StepPicker v-model="place" class="fill" label="Trial" :names="trials" role="none" :aria-label="null" />
  </SideSetting>
</template>
