<script setup lang="ts">
import { computed, ref } from 'vue';
import { LATENT_PANELS, type Latents, trialLatents } from '../../core/figures/latents.ts';
import type { LightDataset } from '../../core/project/records.ts';
import { pageNames, trialNames } from '../format.ts';
import FigurePanel from './FigurePanel.vue';
import StepPicker from './StepPicker.vue';

const { dataset, posterior } = defineProps<{ dataset: LightDataset; posterior: Latents; fileName: string }>();
const trial = defineModel<number>('trial', { required: true });
const trials = trialNames(dataset);
const pages = pageNames('Latents', posterior.x.length / posterior.z.length, LATENT_PANELS);
const page = ref(0);
const figure = computed(() => trialLatents(dataset, posterior, trial.value, page.value * LATENT_PANELS));
</script>

<template>
  <div v-if="trials.length + pages.length > 2" class="row toolbar">
    <StepPicker v-model="trial" label="Trial" :names="trials" />
    <StepPicker v-model="page" label="Latents" :names="pages" />
  </div>
  <FigurePanel :figure :file-name="`${fileName}, ${trials[trial]}`" :simulated="dataset.simulated" />
</template>
