<script setup lang="ts">
import { computed } from 'vue';
import type { GuessId } from '../../core/data/guesses.ts';
import type { DatasetRecipe } from '../../core/data/recipe.ts';
import { sum } from '../../core/numerics/dense.ts';
import type { Item } from '../../core/project/records.ts';
import { api, valueOf } from '../api.ts';
import FactList from '../components/FactList.vue';
import FactStrip from '../components/FactStrip.vue';
import ItemHeader from '../components/ItemHeader.vue';
import NoteList from '../components/NoteList.vue';
import {
  answerFact,
  binsAsTime,
  counted,
  duration,
  type Fact,
  fixed,
  percent,
  significant,
  whole,
} from '../format.ts';
import FitForm from '../forms/FitForm.vue';
import { RECIPE_WORDING as WORDING } from '../forms/recipe-wording.ts';
import { useWorkspace } from '../stores/workspace.ts';

const { item } = defineProps<{ item: Item }>();
const workspace = useWorkspace();
const fits = computed(() => workspace.childrenOf(item.id).filter((child) => child.kind === 'fit'));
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

function windowText({ window, align, until }: DatasetRecipe): string {
  const [start, stop] = window?.map((edge) => significant(edge, 9)) ?? [];
  return until ? `${start} s from ${align} to ${stop} s from ${until}` : `${start} to ${stop} s`;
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
      <section>
        <h2>Fits</h2>
        <table v-if="fits.length > 0" class="plain-table">
          <thead>
            <tr>
              <th>Name</th>
              <th>Active states</th>
              <th>Latents</th>
              <th>Held-out score (nats/bin)</th>
              <th>Time</th>
            </tr>
          </thead>
          <tbody>
            <tr v-for="{ id, name, outline } in fits" :key="id">
              <td>
                <button class="bare" @click="workspace.showItem(id)">{{ name }}</button>
              </td>
              <td>{{ outline.activeStates }}</td>
              <td>{{ outline.latents }}</td>
              <td>{{ outline.heldOutPerBin === null ? '–' : fixed(outline.heldOutPerBin, 3) }}</td>
              <td>{{ duration(outline.seconds) }}</td>
            </tr>
          </tbody>
        </table>
        <p class="help">
          {{
            fits.length > 0
              ? 'A higher score predicts the held-out data better. Scores compare only within one dataset.'
              : 'None yet. Choose a model on the right, and fit it.'
          }}
        </p>
      </section>
    </div>
    <FitForm :dataset-id="item.id" :channels="dataset.channels" />
  </div>
</template>

<style scoped>
section {
  margin-top: 12px;
}

section > p {
  margin-top: 6px;
}
</style>
