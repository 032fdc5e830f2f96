<script setup lang="ts">
import { computed, defineAsyncComponent } from 'vue';
import type { GuessId } from '../../../core/data/source/guesses.ts';
import type { DatasetRecipe } from '../../../core/data/selection/recipe.ts';
import { splitOf } from '../../../core/data/splits/split.ts';
import { COMPONENTS } from '../../../core/views/catalogue.ts';
import { showing } from '../../../core/views/selection.ts';
import { windowText } from '../../../core/views/methods/fit-facts.ts';
import { selectionFacts } from '../../../core/views/methods/selection.ts';
import { counted, type Fact, percent, whole } from '../../../core/views/wording.ts';
import { sum } from '../../../core/numerics/dense.ts';
import type { Item } from '../../../core/store/records.ts';
import type { View } from '../../../electron/contract.ts';
import { api, valueOf } from '../../api.ts';
import FactList from '../../components/FactList.vue';
import FactStrip from '../../components/FactStrip.vue';
import ItemHeader from '../../components/ItemHeader.vue';
import NoteList from '../../components/NoteList.vue';
import TabBar from '../../components/TabBar.vue';
import WarningLine from '../../components/WarningLine.vue';
import { askProcess } from '../../figures/request.ts';
import { answerFact, binsAsTime } from '../../format.ts';
import { RECIPE_WORDING as WORDING } from '../../forms/wording.ts';
import { useSelections } from '../../stores/selection.ts';
import { useWorkspace } from '../../stores/workspace.ts';
import FitForm from './FitForm.vue';
import FitTable from './FitTable.vue';
import SweepForm from './SweepForm.vue';

// The form does not wait for plotly.
const CompareView = defineAsyncComponent(() => import('./CompareView.vue'));
const SectionView = defineAsyncComponent(() => import('../../figures/SectionView.vue'));

const { item } = defineProps<{ item: Item }>();
const workspace = useWorkspace();

const TABS: Record<View['datasetTab'], string> = {
  fits: 'Fits',
  scores: 'Compare',
  pair: 'Side by side',
  components: 'Components',
};
const tab = workspace.viewModel('datasetTab');
const hasFits = computed(() => workspace.childrenOf(item.id).length > 0);

const dataset = await valueOf(api.getDataset({ id: item.id }));
const { population, test, trainingBins } = dataset;
const { projection, units = [] } = population ?? dataset;
// The other tabs' processes start now, so that they have their answers by the time that they are asked.
// An array source's components can take seconds of the fits' time, so they wait.
if (hasFits.value) void api.getComparison({ id: item.id });
const selection = useSelections().selectionOf(item.id);
const ask = askProcess({ datasetId: item.id });
if (population) ask(COMPONENTS.entries[0], showing(selection));

const binsOf = ({ offsets }: { offsets: Int32Array }): number => offsets[offsets.length - 1];

function heldOut(): string {
  if (test) return `${counted(binsOf(test), 'bin')} of y_test`;
  if (trainingBins.length === 1) return counted(binsOf(dataset) - trainingBins[0], 'bin');
  return counted(trainingBins.filter((bins) => bins === 0).length, 'trial');
}

const facts: Fact[] = [
  ['Trials', whole(trainingBins.length)],
  ['Bins', whole(binsOf(dataset))],
  ['Held out', heldOut()],
  [projection ? 'Components' : 'Channels', whole(dataset.channels)],
];
const { fold } = splitOf(dataset);
if (fold > 0) facts.push([WORDING.fold.label, whole(fold), WORDING.fold.help]);
if (dataset.inputs)
  facts.push(['Inputs', whole(dataset.inputs.names.length), dataset.inputs.names.join(', ')]);
if (projection) {
  facts.unshift(['Units', whole(units.length)]);
  facts.push([
    'Variance kept',
    percent(sum(projection.varianceExplained)),
    `Of the ${dataset.signalKind ?? 'square-root counts'} in the training trials`,
  ]);
}

const canFit = trainingBins.some(Boolean);

const choiceFacts = Object.entries(dataset.choices ?? {}).map(([id, value]) =>
  answerFact(id as GuessId, value),
);

const recipeFacts = (recipe: DatasetRecipe): Fact[] => [
  [WORDING.align.label, recipe.align ?? 'nothing: one continuous recording'],
  [WORDING.window.label, windowText(recipe)],
  [WORDING.binSeconds.label, binsAsTime(1, recipe.binSeconds)],
  ...selectionFacts(dataset),
  [
    WORDING.inputs.label,
    recipe.inputs
      .map((input) =>
        input.kind === 'event' && input.seconds > 0 ? `${input.name} for ${input.seconds} s` : input.name,
      )
      .join(', ') || 'none',
  ],
];
</script>

<template>
  <div class="split fill">
    <div class="page stack fill">
      <ItemHeader :item>
        <template #actions><SweepForm v-if="canFit" :dataset-id="item.id" :dataset /></template>
      </ItemHeader>
      <NoteList v-if="tab === 'fits'" kind="Warnings" :notes="dataset.warnings" />
      <WarningLine v-else :warnings="dataset.warnings" />
      <TabBar v-model="tab" :tabs="TABS" />
      <div class="stack fill" role="tabpanel" :aria-label="TABS[tab]">
        <template v-if="tab === 'fits'">
          <FactStrip :facts />
          <FactList v-if="dataset.recipe" title="Recipe" :facts="recipeFacts(dataset.recipe)" />
          <FactList v-else-if="dataset.selection" title="Recipe" :facts="selectionFacts(dataset)" />
          <FactList v-if="choiceFacts.length > 0" title="Your answers on import" :facts="choiceFacts" />
          <FitTable :dataset-id="item.id" />
        </template>
        <SectionView
          v-else-if="tab === 'components'"
          :section="COMPONENTS"
          :ask
          :selection
          :dataset
          :simulated="dataset.simulated"
          :file-name="workspace.fileNameOf(item.id)"
        />
        <CompareView v-else-if="hasFits" :item :dataset :tab />
        <p v-else class="centred muted">No fit to compare yet. Fit a model, or many with Sweep.</p>
      </div>
    </div>
    <FitForm v-if="canFit && (tab === 'fits' || !hasFits)" :dataset-id="item.id" :dataset />
  </div>
</template>
