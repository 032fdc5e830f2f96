<script setup lang="ts">
import { computed } from 'vue';
import {
  coSmoothingFacts,
  inputFact,
  modelFacts,
  scoreFacts,
} from '../../../core/views/methods/fit-facts.ts';
import { objectiveTrace } from '../../../core/views/dynamics/objective-trace.ts';
import { statesPerTrial } from '../../../core/views/states/states-per-trial.ts';
import type { Item } from '../../../core/store/records.ts';
import type { View } from '../../../electron/contract.ts';
import { api, valueOf } from '../../api.ts';
import DetailLists from '../../components/DetailLists.vue';
import FactStrip from '../../components/FactStrip.vue';
import FigurePanel from '../../components/FigurePanel.vue';
import ItemHeader from '../../components/ItemHeader.vue';
import TabBar from '../../components/TabBar.vue';
import WarningLine from '../../components/WarningLine.vue';
import { focusPage } from '../../focus.ts';
import { binsAsTime, duration, type Fact, fixed, whole } from '../../format.ts';
import { useWorkspace } from '../../stores/workspace.ts';
import ApplyForm from './ApplyForm.vue';
import DynamicsView from './DynamicsView.vue';
import { provideExploring } from './exploring.ts';
import ExportMenu from './ExportMenu.vue';
import ForecastView from './ForecastView.vue';
import InfluenceView from './InfluenceView.vue';
import OccupancyView from './OccupancyView.vue';
import PublishPanel from './PublishPanel.vue';
import RasterView from './RasterView.vue';
import SampleForm from './SampleForm.vue';
import SwitchView from './SwitchView.vue';
import { useTrialKeys } from './trial-keys.ts';
import TrialView from './TrialView.vue';
import { EMISSION_FAMILIES } from '../../../core/ssm/emissions/families.ts';
import { diffusionOf } from '../../../core/ssm/transitions/transitions.ts';

const { item } = defineProps<{ item: Item }>();
const workspace = useWorkspace();

const [{ fit, analyses, origin }, dataset] = await Promise.all([
  valueOf(api.getFit({ id: item.id })),
  valueOf(api.getDataset({ id: item.parent as number })),
]);

const hasLine = diffusionOf(fit.model.transitions) !== null && fit.model.K > 1;
const TABS = {
  raster: 'State raster',
  trial: 'Trial',
  switches: 'Switches around events',
  counts: 'States per trial',
  occupancy: 'Occupancy',
  dynamics: 'Dynamics',
  ...(hasLine && { influence: 'Influence' }),
  forecast: 'Forecast',
  details: 'Fit details',
} as Record<View['fitTab'], string>;
const storedTab = workspace.viewModel('fitTab');
const tab = computed({
  get: () => (storedTab.value in TABS ? storedTab.value : 'raster'),
  set: (value) => (storedTab.value = value),
});

const CO_SMOOTHING =
  'How well a quarter of the held-out units is predicted, above their mean rates: by the model from the other units, or by their own trial averages.';

const { heldOut } = fit;
const facts: Fact[] = [
  [
    'Held-out score',
    heldOut ? `${fixed(heldOut.logLikelihood / heldOut.bins, 3)} nats/bin` : 'nothing held out',
    `The log-likelihood of each held-out bin, given the bins before it. Higher is better. Compare it only with ${EMISSION_FAMILIES[fit.spec.emissions].label} fits of this dataset.`,
  ],
  ...coSmoothingFacts(fit).map(([name, value]): Fact => [name, value, CO_SMOOTHING]),
  ['Active states', whole(fit.activeStates), 'States that hold at least 1% of the bins'],
  [
    'Median dwell',
    binsAsTime(fit.medianDwellBins, dataset.binSeconds),
    'The median stay in one state. A stay that a trial’s edge cuts counts as seen, so this is often shorter than in Occupancy’s Dwell times.',
  ],
  ['Latents', whole(fit.model.D)],
  origin ? ['Fitted to', origin.source] : ['Fitted in', duration(fit.seconds)],
];
const details = {
  Model: [...modelFacts(fit, dataset.binSeconds), inputFact(dataset)],
  Scores: scoreFacts(fit, dataset.binSeconds),
};

const warnings = [...new Set([...dataset.warnings, ...fit.warnings])];

const exploring = provideExploring(item.id, fit, item.parent as number, dataset);
useTrialKeys(exploring, () => ['raster', 'trial', 'dynamics', 'forecast'].includes(tab.value));
function openTrial(): void {
  tab.value = 'trial';
  focusPage();
}

const counts = computed(() => statesPerTrial(analyses.stateCounts));
const objective = objectiveTrace(fit.objective);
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
        <PublishPanel :fit-id="item.id" />
      </template>
    </ItemHeader>
    <FactStrip class="facts" :facts />
    <WarningLine :warnings />
    <TabBar v-model="tab" :tabs="TABS" />
    <div class="stack fill panel" role="tabpanel" :aria-label="TABS[tab]">
      <RasterView v-if="tab === 'raster'" :file-name="exported.fileName" :has-line @open="openTrial" />
      <TrialView v-else-if="tab === 'trial'" :file-name="exported.fileName" :has-line />
      <SwitchView v-else-if="tab === 'switches'" :events="analyses.switchEvents" v-bind="exported" />
      <FigurePanel v-else-if="tab === 'counts'" :figure="counts" v-bind="exported" />
      <OccupancyView v-else-if="tab === 'occupancy'" :file-name />
      <DynamicsView v-else-if="tab === 'dynamics'" :file-name />
      <InfluenceView v-else-if="tab === 'influence'" :file-name="exported.fileName" />
      <ForecastView v-else-if="tab === 'forecast'" :file-name="exported.fileName" />
      <DetailLists v-else-if="tab === 'details'" :lists="details">
        <FigurePanel v-if="!origin" :figure="objective" v-bind="exported" />
      </DetailLists>
    </div>
  </div>
</template>

<style scoped>
.page {
  gap: 6px;
}

/* On one line, to leave the figures the height. */
.facts {
  gap: 0 20px;

  & :deep(div) {
    display: flex;
    align-items: baseline;
    gap: 6px;
  }

  & :deep(dd) {
    font-size: inherit;
  }
}

.panel {
  margin-top: 2px;
}
</style>
