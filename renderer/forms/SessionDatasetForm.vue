<script setup lang="ts">
import { NCheckbox, NCheckboxGroup, NSelect } from 'naive-ui';
import { computed } from 'vue';
import { type DatasetRecipe, datasetRecipe } from '../../core/data/recipe.ts';
import { resolveRecipe, selectTrials, selectUnits } from '../../core/data/selection.ts';
import type { SessionSummary } from '../../core/data/summary.ts';
import { alignEvents } from '../../core/data/windows.ts';
import { UserError } from '../../core/errors.ts';
import { api, useAttempt } from '../api.ts';
import { counted, whole } from '../format.ts';
import { useDrafts } from '../stores/drafts.ts';
import ConditionFilters from './ConditionFilters.vue';
import FormPanel from './FormPanel.vue';
import FormSetting from './FormSetting.vue';
import InputSettings from './InputSettings.vue';
import NumberInput from './NumberInput.vue';
import NumberSetting from './NumberSetting.vue';
import { findProblem } from './problem.ts';
import { RECIPE_WORDING as WORDING } from './recipe-wording.ts';

const { sourceId, summary } = defineProps<{ sourceId: number; summary: SessionSummary }>();
const attempt = useAttempt();
// Until the user sets a window, it follows the align event.
const recipe = useDrafts().draftOf<DatasetRecipe>(sourceId, { ...summary.recipe, window: null });

function tally(labels: (string | null)[]): { label: string; value: string }[] {
  const known = [...new Set(labels)].filter((label) => label !== null).sort();
  return known.map((value) => ({
    value,
    label: `${value} (${whole(labels.filter((label) => label === value).length)})`,
  }));
}

const events = alignEvents(summary.trials).map(({ name }) => ({ label: name, value: name }));
const areas = tally(summary.units.map((unit) => unit.area));
const qualities = tally(summary.units.map((unit) => unit.quality));

const window = computed(
  () =>
    resolveRecipe(summary, { ...recipe, binSeconds: recipe.binSeconds || summary.recipe.binSeconds }).window,
);

function setEdge(edge: 0 | 1, seconds: number | null): void {
  recipe.window = window.value.with(edge, seconds ?? NaN) as [number, number];
}

/** A window's stop counts from another event now, so the window starts afresh. */
function setUntil(until: string | null): void {
  if ((until === null) !== (recipe.until === null)) recipe.window = null;
  recipe.until = until;
}

const windowHelp = computed(() => {
  if (events.length === 0) return 'The part of the recording to fit, on its own clock.';
  return recipe.until ? 'Seconds from the first event, and from the second.' : WORDING.window.help;
});

function setAreas(chosen: string[]): void {
  recipe.areas = chosen.length > 0 ? [...chosen] : null;
}

/** What the recipe keeps. Throws a `UserError` if that is nothing. */
function select(): { kept: string; leftOut: string } {
  const { kept, lengths, units: present, leftOut } = selectTrials(summary, recipe);
  if (selectUnits(summary.units, { ...recipe, minRate: 0 }).length === 0) {
    throw new UserError('No unit is left. Choose more areas, or tick more qualities.');
  }
  if (kept.length === 0) {
    throw new UserError(
      leftOut.notRecorded > 0
        ? 'No trial is left: nothing was recorded in this window. Move the window, or align to another event.'
        : 'No trial is left. Tick more values of the conditions, or align to another event.',
    );
  }
  const units = selectUnits(
    present.map((unit) => summary.units[unit]),
    recipe,
  ).length;
  const [shortest, longest] = [Math.min, Math.max].map((pick) => lengths.reduce((a, b) => pick(a, b)));
  const bins = `${shortest < longest ? `${whole(shortest)} to ` : ''}${counted(longest, 'bin')}`;
  const reasons: [number, string][] = [
    [leftOut.byCondition, 'by condition'],
    [leftOut.noEvent, 'without the event'],
    [leftOut.tooShort, 'too short'],
    [leftOut.notRecorded, 'not recorded'],
  ];
  return {
    kept: `About ${counted(units, 'unit')}, ${counted(kept.length, 'trial')} of ${bins}`,
    leftOut: reasons
      .flatMap(([count, reason]) => (count > 0 ? [`${whole(count)} ${reason}`] : []))
      .join(', '),
  };
}

const outcome = computed((): { problem: string | null; kept?: string; leftOut?: string } => {
  const problem = findProblem(datasetRecipe, recipe, WORDING);
  if (problem) return { problem };
  try {
    return { problem, ...select() };
  } catch (error) {
    if (error instanceof UserError) return { problem: error.message };
    throw error;
  }
});

const build = (): void => void attempt(api.startDataset({ sourceId, recipe: { ...recipe } }));
</script>

<template>
  <FormPanel title="New dataset" action="Build dataset" :problem="outcome.problem" @submit="build">
    <FormSetting v-if="events.length > 0" v-bind="WORDING.align" beside>
      <NSelect v-model:value="recipe.align" size="small" :options="events" :consistent-menu-width="false" />
    </FormSetting>
    <FormSetting v-if="events.length > 0" v-bind="WORDING.until" beside>
      <NSelect
        size="small"
        clearable
        placeholder="A fixed time"
        :options="events"
        :consistent-menu-width="false"
        :value="recipe.until"
        @update:value="setUntil"
      />
    </FormSetting>
    <FormSetting :label="WORDING.window.label" :help="windowHelp" beside>
      <div class="row">
        <NumberInput
          label="Window start"
          unit="s"
          :model-value="window[0]"
          @update:model-value="setEdge(0, $event)"
        />
        <NumberInput
          label="Window stop"
          unit="s"
          :model-value="window[1]"
          @update:model-value="setEdge(1, $event)"
        />
      </div>
    </FormSetting>
    <NumberSetting v-model="recipe.binSeconds" v-bind="WORDING.binSeconds" />
    <FormSetting v-if="areas.length > 0" v-bind="WORDING.areas" beside>
      <NSelect
        size="small"
        multiple
        clearable
        placeholder="All areas"
        :options="areas"
        :consistent-menu-width="false"
        :value="recipe.areas"
        @update:value="setAreas"
      />
    </FormSetting>
    <FormSetting v-if="qualities.length > 0" v-bind="WORDING.qualities">
      <NCheckboxGroup v-model:value="recipe.qualities" size="small">
        <NCheckbox v-for="quality in qualities" :key="quality.value" v-bind="quality" />
      </NCheckboxGroup>
    </FormSetting>
    <NumberSetting v-model="recipe.minRate" v-bind="WORDING.minRate" />
    <ConditionFilters v-model="recipe.conditions" :conditions="summary.trials.conditions" />
    <NumberSetting v-model="recipe.components" v-bind="WORDING.components" />
    <InputSettings v-model="recipe.inputs" :summary />
    <NumberSetting v-model="recipe.holdout" v-bind="WORDING.holdout" />
    <template #outcome>
      <p>{{ outcome.kept }}</p>
      <p v-if="outcome.leftOut" class="help">Trials left out: {{ outcome.leftOut }}</p>
    </template>
  </FormPanel>
</template>
