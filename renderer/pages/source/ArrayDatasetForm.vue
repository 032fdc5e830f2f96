<script setup lang="ts">
import { datasetRecipe } from '../../../core/data/recipe.ts';
import type { ArraySummary } from '../../../core/data/summary.ts';
import { api, useAttempt } from '../../api.ts';
import FormPanel from '../../forms/FormPanel.vue';
import NumberSetting from '../../forms/NumberSetting.vue';
import { findProblem } from '../../forms/problem.ts';
import { RECIPE_WORDING } from '../../forms/recipe-wording.ts';
import { useDrafts } from '../../stores/drafts.ts';

const { sourceId } = defineProps<{ sourceId: number; summary: ArraySummary }>();
const attempt = useAttempt();
const recipe = useDrafts().draftOf(sourceId, datasetRecipe.parse({}));
</script>

<template>
  <FormPanel
    title="New dataset"
    action="Build dataset"
    :problem="findProblem(datasetRecipe, recipe, RECIPE_WORDING)"
    @submit="attempt(api.startDataset({ sourceId, recipe: { ...recipe } }))"
  >
    <p class="muted">An array source is fitted as it is, with no binning and no transform.</p>
    <NumberSetting
      v-if="summary.testBins === null"
      v-model="recipe.holdout"
      v-bind="RECIPE_WORDING.holdout"
    />
    <p v-else class="muted">Its <code>y_test</code> is the held-out set.</p>
  </FormPanel>
</template>
