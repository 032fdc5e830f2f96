<script setup lang="ts">
import { NCheckbox, NSelect } from 'naive-ui';
import { computed } from 'vue';
import { checkUnits, listUnits } from '../../../core/data/selection/checks.ts';
import { wantedUnits } from '../../../core/data/selection/filters.ts';
import type { DatasetRecipe } from '../../../core/data/selection/recipe.ts';
import { isFastEnough, resolveRecipe, selectTrials } from '../../../core/data/selection/selection.ts';
import type { SessionSummary } from '../../../core/data/source/summary.ts';
import { alignEvents } from '../../../core/data/selection/windows.ts';
import { UserError } from '../../../core/errors.ts';
import { counted, whole } from '../../../core/views/wording.ts';
import { api, attempt } from '../../api.ts';
import ConditionFilters from '../../forms/ConditionFilters.vue';
import FormPanel from '../../forms/FormPanel.vue';
import FormSetting from '../../forms/FormSetting.vue';
import NameSetting from '../../forms/NameSetting.vue';
import NumberSetting from '../../forms/NumberSetting.vue';
import { RECIPE_WORDING as WORDING } from '../../forms/wording.ts';
import { useDrafts } from '../../stores/drafts.ts';
import InputSettings from './InputSettings.vue';
import { type Kept, leftOutText, outcomeOf, sourceProblem } from './outcome.ts';
import UnitSettings from './UnitSettings.vue';
import WindowSetting from './WindowSetting.vue';

const { sourceId, summary } = defineProps<{ sourceId: number; summary: SessionSummary }>();
// Until the user sets a window, it follows the align event.
const recipe = useDrafts().draftOf<DatasetRecipe>(sourceId, {
  ...summary.recipe,
  keepUnstable: false,
  window: null,
});

const events = alignEvents(summary.trials).map(({ name }) => ({ label: name, value: name }));

const window = computed(
  () =>
    resolveRecipe(summary, { ...recipe, binSeconds: recipe.binSeconds || summary.recipe.binSeconds }).window,
);

/** A window's stop counts from another event now, so the window starts afresh. */
function setUntil(until: string | null): void {
  if ((until === null) !== (recipe.until === null)) recipe.window = null;
  recipe.until = until;
}

const windowHelp = computed(() => {
  if (events.length === 0) return 'The part of the recording to fit, on its own clock.';
  return recipe.until ? 'Seconds from the first event, and from the second.' : WORDING.window.help;
});

/** What the recipe keeps. Throws a `UserError` if that is nothing. */
function select(): Kept & { unstable: string } {
  const { kept, lengths, units: present, unstable, leftOut } = selectTrials(summary, recipe);
  if (!wantedUnits(summary.units, recipe).includes(true)) {
    throw new UserError('No unit is left. Choose more areas, or tick more qualities.');
  }
  checkUnits(summary.units, recipe);
  if (kept.length === 0) {
    throw new UserError(
      leftOut.notRecorded > 0
        ? 'No trial is left: nothing was recorded in this window. Move the window, or align to another event.'
        : 'No trial is left. Tick more values of the conditions, or align to another event.',
    );
  }
  const units = present.filter(
    (unit) => summary.sampling || isFastEnough(summary.units[unit].rate, recipe),
  ).length;
  const [shortest, longest] = [Math.min, Math.max].map((pick) => lengths.reduce((a, b) => pick(a, b)));
  const bins = `${shortest < longest ? `${whole(shortest)} to ` : ''}${counted(longest, 'bin')}`;
  return {
    kept: `About ${counted(units, 'unit')}, ${counted(kept.length, 'trial')} of ${bins}`,
    leftOut: leftOutText(leftOut),
    unstable:
      unstable.length > 0
        ? listUnits(
            unstable.map((unit) => summary.units[unit]),
            12,
          )
        : '',
  };
}

const outcome = computed(() => outcomeOf(recipe, select));

const build = (): void => void attempt(api.start({ kind: 'dataset', sourceId, recipe: { ...recipe } }));
</script>

<template>
  <FormPanel
    title="New dataset"
    action="Build dataset"
    :problem="sourceProblem(summary) ?? outcome.problem"
    @submit="build"
  >
    <FormSetting v-if="events.length > 0" v-bind="WORDING.align" beside>
      <NSelect v-model:value="recipe.align" size="small" :options="events" :consistent-menu-width="false" />
    </FormSetting>
    <NameSetting
      v-if="events.length > 0"
      v-bind="WORDING.until"
      :names="events.map(({ value }) => value)"
      automatic="A fixed time"
      :model-value="recipe.until"
      @update:model-value="setUntil"
    />
    <WindowSetting :model-value="window" :help="windowHelp" @update:model-value="recipe.window = $event" />
    <NumberSetting v-model="recipe.binSeconds" v-bind="WORDING.binSeconds" />
    <UnitSettings
      v-model:areas="recipe.areas"
      v-model:qualities="recipe.qualities"
      v-model:exclude-units="recipe.excludeUnits"
      :units="summary.units"
    />
    <FormSetting
      v-if="summary.lapses?.some(({ explained }) => !explained)"
      v-bind="WORDING.keepUnstable"
      beside
    >
      <NCheckbox v-model:checked="recipe.keepUnstable" size="small">Keep them</NCheckbox>
    </FormSetting>
    <NumberSetting v-if="!summary.sampling" v-model="recipe.minRate" v-bind="WORDING.minRate" />
    <ConditionFilters v-model="recipe.conditions" :conditions="summary.trials.conditions" />
    <NumberSetting
      v-model="recipe.components"
      v-bind="WORDING.components"
      :automatic="summary.sampling ? 'None' : undefined"
    />
    <InputSettings v-model="recipe.inputs" :summary />
    <NumberSetting v-model="recipe.holdout" v-bind="WORDING.holdout" />
    <template #outcome>
      <p>{{ outcome.kept }}</p>
      <p v-if="outcome.leftOut" class="help">Trials left out: {{ outcome.leftOut }}</p>
      <p v-if="outcome.unstable" class="help">Unstable units left out: {{ outcome.unstable }}</p>
    </template>
  </FormPanel>
</template>
