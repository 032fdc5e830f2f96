<!-- Which of a session's units to keep. -->
<script setup lang="ts">
import { NCheckbox, NCheckboxGroup, NSelect } from 'naive-ui';
import { unitKey } from '../../../core/data/selection/filters.ts';
import type { DatasetRecipe } from '../../../core/data/selection/recipe.ts';
import type { Unit } from '../../../core/data/session/session.ts';
import { whole } from '../../../core/views/wording.ts';
import FormSetting from '../../forms/FormSetting.vue';
import { RECIPE_WORDING as WORDING } from '../../forms/wording.ts';

const { units } = defineProps<{ units: Unit[] }>();
const areas = defineModel<DatasetRecipe['areas']>('areas', { required: true });
const qualities = defineModel<DatasetRecipe['qualities']>('qualities', { required: true });
const excludeUnits = defineModel<string[]>('excludeUnits', { required: true });

function tally(labels: (string | null)[]): { label: string; value: string }[] {
  const known = [...new Set(labels)].filter((label) => label !== null).sort();
  return known.map((value) => ({
    value,
    label: `${value} (${whole(labels.filter((label) => label === value).length)})`,
  }));
}

const offered = {
  areas: tally(units.map((unit) => unit.area)),
  qualities: units.some(({ quality }) => quality)
    ? tally(units.map(({ quality }) => quality ?? 'unlabelled'))
    : [],
  units: units.map((unit) => ({ label: unitKey(unit), value: unitKey(unit) })),
};

function setAreas(chosen: string[]): void {
  areas.value = chosen.length > 0 ? [...chosen] : null;
}
</script>

<template>
  <FormSetting v-if="offered.areas.length > 0" v-bind="WORDING.areas" beside>
    <NSelect
      size="small"
      multiple
      clearable
      placeholder="All areas"
      :options="offered.areas"
      :consistent-menu-width="false"
      :value="areas"
      @update:value="setAreas"
    />
  </FormSetting>
  <FormSetting v-if="offered.qualities.length > 0" v-bind="WORDING.qualities">
    <NCheckboxGroup v-model:value="qualities" size="small">
      <NCheckbox v-for="quality in offered.qualities" :key="quality.value" v-bind="quality" />
    </NCheckboxGroup>
  </FormSetting>
  <FormSetting v-bind="WORDING.excludeUnits" beside>
    <NSelect
      size="small"
      multiple
      filterable
      tag
      placeholder="No unit"
      :options="offered.units"
      :consistent-menu-width="false"
      :value="excludeUnits"
      @update:value="excludeUnits = [...$event]"
    />
  </FormSetting>
</template>
