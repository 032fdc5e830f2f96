<script setup lang="ts">
import { computed, ref, shallowRef, watchEffect } from 'vue';
import {
  coSmoothingFacts,
  EMISSION_LABELS,
  inputFact,
  modelFacts,
  scoreFacts,
} from '../../core/figures/fit-facts.ts';
import { objectiveTrace } from '../../core/figures/objective-trace.ts';
import { stateRaster } from '../../core/figures/state-raster.ts';
import { statesPerTrial } from '../../core/figures/states-per-trial.ts';
import { firstHeldOut } from '../../core/figures/trial-time.ts';
import type { Item } from '../../core/project/records.ts';
import type { Reply, View } from '../../electron/contract.ts';
import { api, useAttempt, valueOf } from '../api.ts';
import DetailLists from '../components/DetailLists.vue';
import ExportMenu from '../components/ExportMenu.vue';
import FactStrip from '../components/FactStrip.vue';
import FigurePanel from '../components/FigurePanel.vue';
import ForecastView from '../components/ForecastView.vue';
import ItemHeader from '../components/ItemHeader.vue';
import LatentView from '../components/LatentView.vue';
import LineView from '../components/LineView.vue';
import NoteList from '../components/NoteList.vue';
import SwitchView from '../components/SwitchView.vue';
import TabBar from '../components/TabBar.vue';
import { binsAsTime, duration, type Fact, fixed, whole } from '../format.ts';
import ApplyForm from '../forms/ApplyForm.vue';
import SampleForm from '../forms/SampleForm.vue';
import { useWorkspace } from '../stores/workspace.ts';

const { item } = defineProps<{ item: Item }>();
const workspace = useWorkspace();
const attempt = useAttempt();

const TABS: Record<View['fitTab'], string> = {
  raster: 'State raster',
  switches: 'Switches around events',
  counts: 'States per trial',
  latents: 'Latents',
  line: 'Line of states',
  forecast: 'Forecast',
  details: 'Fit details',
};
const tab = workspace.viewModel('fitTab');

const [{ fit, analyses, origin }, dataset] = await Promise.all([
  valueOf(api.getFit({ id: item.id })),
  valueOf(api.getDataset({ id: item.parent as number })),
]);

const CO_SMOOTHING =
  'How well a quarter of the held-out units is predicted, above their mean rates: by the model from the other units, or by their own trial averages.';

const { heldOut } = fit;
const facts: Fact[] = [
  [
    'Held-out score',
    heldOut ? `${fixed(heldOut.logLikelihood / heldOut.bins, 3)} nats/bin` : 'nothing held out',
    `The log-likelihood of each held-out bin, given the bins before it. Higher is better. Compare it only with ${EMISSION_LABELS[fit.spec.emissions]} fits of this dataset.`,
  ],
  ...coSmoothingFacts(fit).map(([name, value]): Fact => [name, value, CO_SMOOTHING]),
  ['Active states', whole(fit.activeStates), 'States that hold at least 1% of the bins'],
  ['Median dwell', binsAsTime(fit.medianDwellBins, dataset.binSeconds), 'The median stay in one state'],
  ['Latents', whole(fit.model.D)],
  origin ? ['Fitted to', origin.source] : ['Fitted in', duration(fit.seconds)],
];
const details = {
  Model: [...modelFacts(fit, dataset.binSeconds), inputFact(dataset)],
  Scores: scoreFacts(fit, dataset.binSeconds),
};

/** The trial that the tabs on one trial share. */
const trial = ref(firstHeldOut(dataset));
/** Large, so it is read only once a tab needs it. */
const posterior = shallowRef<Reply<'getPosterior'>>();
watchEffect(async () => {
  if (!posterior.value && ['latents', 'line'].includes(tab.value))
    posterior.value = await attempt(api.getPosterior({ id: item.id }));
});

const raster = computed(() => stateRaster(dataset, fit.posterior.z));
const counts = computed(() => statesPerTrial(analyses.stateCounts));
const fileName = computed(() => workspace.fileNameOf(item.id));
const exported = computed(() => ({
  fileName: `${fileName.value}, ${TABS[tab.value]}`,
  simulated: dataset.simulated,
}));
</script>

<template>
  <div class="page stack fill">
    <ItemHeader :item>
      <template #actions>
        <ApplyForm :fit-id="item.id" />
        <SampleForm :fit-id="item.id" :file-name />
        <ExportMenu :fit-id="item.id" :file-name />
      </template>
    </ItemHeader>
    <FactStrip :facts />
    <NoteList kind="Warnings" :notes="[...new Set([...dataset.warnings, ...fit.warnings])]" />
    <TabBar v-model="tab" :tabs="TABS" />
    <FigurePanel v-if="tab === 'raster'" :figure="raster" v-bind="exported" />
    <SwitchView v-else-if="tab === 'switches'" :events="analyses.switchEvents" v-bind="exported" />
    <FigurePanel v-else-if="tab === 'counts'" :figure="counts" v-bind="exported" />
    <ForecastView
      v-else-if="tab === 'forecast'"
      v-model:trial="trial"
      :fit-id="item.id"
      :dataset
      :file-name="exported.fileName"
    />
    <DetailLists v-else-if="tab === 'details'" :lists="details">
      <FigurePanel v-if="!origin" :figure="objectiveTrace(fit.objective)" v-bind="exported" />
    </DetailLists>
    <p v-else-if="!posterior" class="centred muted" role="status">Loading…</p>
    <LatentView
      v-else-if="tab === 'latents'"
      v-model:trial="trial"
      :dataset
      :posterior
      :file-name="exported.fileName"
    />
    <LineView
      v-else-if="posterior.line"
      v-model:trial="trial"
      :dataset
      :law="fit.model.law"
      :line="posterior.line"
      :file-name
    />
    <p v-else class="centred muted">Only an irSLDS with more than one state has its states on a line.</p>
  </div>
</template>
