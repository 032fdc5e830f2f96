<script setup lang="ts">
import { computed } from 'vue';
import { stateRaster } from '../../core/figures/state-raster.ts';
import { statesPerTrial } from '../../core/figures/states-per-trial.ts';
import type { Item } from '../../core/project/records.ts';
import type { View } from '../../electron/contract.ts';
import { api, valueOf } from '../api.ts';
import ExportMenu from '../components/ExportMenu.vue';
import FactStrip from '../components/FactStrip.vue';
import FigurePanel from '../components/FigurePanel.vue';
import FitDetails from '../components/FitDetails.vue';
import ItemHeader from '../components/ItemHeader.vue';
import NoteList from '../components/NoteList.vue';
import SwitchView from '../components/SwitchView.vue';
import TabBar from '../components/TabBar.vue';
import { binsAsTime, duration, type Fact, fixed, whole } from '../format.ts';
import { useWorkspace } from '../stores/workspace.ts';

const { item } = defineProps<{ item: Item }>();
const workspace = useWorkspace();

const TABS: Record<View['fitTab'], string> = {
  raster: 'State raster',
  switches: 'Switches around events',
  counts: 'States per trial',
  details: 'Fit details',
};
const tab = computed({
  get: () => workspace.state?.view.fitTab ?? 'raster',
  set: (fitTab) => workspace.setView({ fitTab }),
});

const [{ fit, analyses }, dataset] = await Promise.all([
  valueOf(api.getFit({ id: item.id })),
  valueOf(api.getDataset({ id: item.parent as number })),
]);

const { heldOut } = fit;
const facts: Fact[] = [
  [
    'Held-out score',
    heldOut ? `${fixed(heldOut.logLikelihood / heldOut.bins, 3)} nats/bin` : 'nothing held out',
    'The log-likelihood of each held-out bin, given the bins before it. Higher is better.',
  ],
  ['Active states', whole(fit.activeStates), 'States that hold at least 1% of the bins'],
  ['Median dwell', binsAsTime(fit.medianDwellBins, dataset.binSeconds), 'The median stay in one state'],
  ['Latents', whole(fit.model.D)],
  ['Fitted in', duration(fit.seconds)],
];

const raster = computed(() => stateRaster(dataset, fit.posterior.z));
const counts = computed(() => statesPerTrial(analyses.stateCounts));
const fileName = computed(() => `${workspace.lineage(item.id)[0]?.name}, ${item.name}`);
const exported = computed(() => ({
  fileName: `${fileName.value}, ${TABS[tab.value]}`,
  simulated: dataset.simulated,
}));
</script>

<template>
  <div class="page stack fill">
    <ItemHeader :item>
      <template #actions><ExportMenu :fit-id="item.id" :file-name /></template>
    </ItemHeader>
    <FactStrip :facts />
    <NoteList kind="Warnings" :notes="[...new Set([...dataset.warnings, ...fit.warnings])]" />
    <TabBar v-model="tab" :tabs="TABS" />
    <FigurePanel v-if="tab === 'raster'" :figure="raster" v-bind="exported" />
    <SwitchView v-else-if="tab === 'switches'" :events="analyses.switchEvents" v-bind="exported" />
    <FigurePanel v-else-if="tab === 'counts'" :figure="counts" v-bind="exported" />
    <FitDetails v-else :fit v-bind="exported" />
  </div>
</template>
