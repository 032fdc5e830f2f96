<script setup lang="ts">
import type { GuessId } from '../../core/data/guesses.ts';
import type { DatasetRecipe } from '../../core/data/recipe.ts';
import { windowText } from '../../core/figures/fit-facts.ts';
import { sum } from '../../core/numerics/dense.ts';
import type { Item } from '../../core/project/records.ts';
import { api, valueOf } from '../api.ts';
import FactList from '../components/FactList.vue';
import FactStrip from '../components/FactStrip.vue';
import FitTable from '../components/FitTable.vue';
import ItemHeader from '../components/ItemHeader.vue';
import NoteList from '../components/NoteList.vue';
import { answerFact, binsAsTime, counted, type Fact, percent, whole } from '../format.ts';
import FitForm from '../forms/FitForm.vue';
import { RECIPE_WORDING as WORDING } from '../forms/recipe-wording.ts';

const { item } = defineProps<{ item: Item }>();
const dataset = await valueOf(api.getDataset({ id: item.id }));
const { population, test, trainingBins } = dataset;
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
  [population ? 'Components' : 'Channels', whole(dataset.channels)],
];
if (dataset.inputs)
  facts.push(['Inputs', whole(dataset.inputs.names.length), dataset.inputs.names.join(', ')]);
if (population) {
  facts.unshift(['Units', whole(population.units.length)]);
  facts.push([
    'Variance kept',
    percent(sum(population.projection.varianceExplained)),
    'Of the square-root counts in the training trials',
  ]);
}

const choiceFacts = Object.entries(dataset.choices ?? {}).map(([id, value]) =>
  answerFact(id as GuessId, value),
);

const recipeFacts = (recipe: DatasetRecipe): Fact[] => [
  [WORDING.align.label, recipe.align ?? 'nothing: one continuous recording'],
  [WORDING.window.label, windowText(recipe)],
  [WORDING.binSeconds.label, binsAsTime(1, recipe.binSeconds)],
  [WORDING.areas.label, recipe.areas?.join(', ') ?? 'all'],
  [WORDING.qualities.label, [...recipe.qualities, 'unlabelled'].join(', ')],
  [WORDING.minRate.label, `${recipe.minRate} spikes/s`],
  [
    WORDING.conditions.label,
    recipe.conditions
      .map(({ name, values }) => `${name}: ${values.map((value) => value ?? 'missing').join(', ')}`)
      .join('; ') || 'all trials',
  ],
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
      <ItemHeader :item />
      <FactStrip :facts />
      <NoteList kind="Warnings" :notes="dataset.warnings" />
      <FactList v-if="dataset.recipe" title="Recipe" :facts="recipeFacts(dataset.recipe)" />
      <FactList v-if="choiceFacts.length > 0" title="Your answers on import" :facts="choiceFacts" />
      <FitTable :dataset-id="item.id" />
    </div>
    <FitForm v-if="trainingBins.some(Boolean)" :dataset-id="item.id" :dataset />
  </div>
</template>
