<script setup lang="ts">
import { computed } from 'vue';
import { planArrays, unitsOfArrays } from '../../../core/data/selection/array-selection.ts';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import type { ArraySummary } from '../../../core/data/source/summary.ts';
import { counted } from '../../../core/views/wording.ts';
import { api, attempt } from '../../api.ts';
import ConditionFilters from '../../forms/ConditionFilters.vue';
import FormPanel from '../../forms/FormPanel.vue';
import NumberSetting from '../../forms/NumberSetting.vue';
import { RECIPE_WORDING } from '../../forms/wording.ts';
import { useDrafts } from '../../stores/drafts.ts';
import { type Kept, leftOutText, outcomeOf } from './outcome.ts';
import UnitSettings from './UnitSettings.vue';

const { sourceId, summary } = defineProps<{ sourceId: number; summary: ArraySummary }>();
const recipe = useDrafts().draftOf(sourceId, datasetRecipe.parse({}));

// An older summary lacks the trials' lengths, so the form cannot foretell those that are too short.
const tables = summary.tables ?? {
  ...summary,
  lengths: new Int32Array(summary.trials).fill(summary.bins),
  holdsCounts: false,
};

function select(): Kept {
  const { channels, trials, leftOut } = planArrays(tables, recipe);
  return {
    kept: `${counted(channels.length, 'channel')}, ${counted(trials.length, 'trial')}`,
    leftOut: leftOutText(leftOut),
  };
}

const outcome = computed(() => outcomeOf(recipe, select));
</script>

<template>
  <FormPanel
    title="New dataset"
    action="Build dataset"
    :problem="outcome.problem"
    @submit="attempt(api.start({ kind: 'dataset', sourceId, recipe: { ...recipe } }))"
  >
    <p class="muted">An array source is fitted as it is, with no transform.</p>
    <NumberSetting
      v-if="summary.binSeconds !== null"
      v-model="recipe.binSeconds"
      v-bind="RECIPE_WORDING.binSeconds"
      help="In wider bins, counts are summed and other values averaged."
      automatic="The source’s"
    />
    <UnitSettings
      v-model:areas="recipe.areas"
      v-model:qualities="recipe.qualities"
      v-model:exclude-units="recipe.excludeUnits"
      :units="unitsOfArrays(tables)"
    />
    <ConditionFilters v-model="recipe.conditions" :conditions="summary.tables?.conditions ?? []" />
    <NumberSetting
      v-if="summary.testBins === null"
      v-model="recipe.holdout"
      v-bind="RECIPE_WORDING.holdout"
    />
    <p v-else class="muted">Its <code>y_test</code> is the held-out set.</p>
    <template #outcome>
      <p>{{ outcome.kept }}</p>
      <p v-if="outcome.leftOut" class="help">Trials left out: {{ outcome.leftOut }}</p>
    </template>
  </FormPanel>
</template>
