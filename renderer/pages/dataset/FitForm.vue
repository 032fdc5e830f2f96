<script setup lang="ts">
import { computed } from 'vue';
import { IRSLDS_DEFAULTS } from '../../../core/analysis/compare/candidate.ts';
import { type FitRequest, fitSpec, MODEL_LABELS, type ModelName } from '../../../core/ssm/spec.ts';
import type { LightDataset } from '../../../core/store/records.ts';
import { api, attempt } from '../../api.ts';
import ChoiceSetting from '../../forms/ChoiceSetting.vue';
import FormPanel from '../../forms/FormPanel.vue';
import NumberSetting from '../../forms/NumberSetting.vue';
import { FIT_WORDING } from '../../forms/wording.ts';
import { draftOf } from '../../stores/drafts.ts';
import { fitProblem } from './fit-settings.ts';
import FitSettings from './FitSettings.vue';

const { datasetId } = defineProps<{ datasetId: number; dataset: LightDataset }>();
const draft = draftOf(datasetId, fitSpec.parse({}));

const MODELS: Record<ModelName, string[]> = {
  irslds: [
    MODEL_LABELS.irslds,
    'Switches depend on the latents and on the states visited lately. Spare states are merged.',
  ],
  rslds: [MODEL_LABELS.rslds, 'Switches depend on the latents and on the present state.'],
  slds: [MODEL_LABELS.slds, 'Switches depend on the present state alone.'],
  hmm: [MODEL_LABELS.hmm, 'States with no dynamics of their own: each is a level of activity.'],
  lds: [MODEL_LABELS.lds, 'One state and no switches: the baseline that a switching model should beat.'],
};

const spec = computed((): FitRequest => ({
  ...draft,
  ...(draft.model !== 'irslds' && IRSLDS_DEFAULTS),
  ...(draft.model === 'lds' && { states: 1 }),
}));
</script>

<template>
  <FormPanel
    title="New fit"
    :action="`Fit ${MODEL_LABELS[draft.model]}`"
    :problem="fitProblem(spec, dataset)"
    @submit="attempt(api.start({ kind: 'fit', datasetId, spec }))"
  >
    <ChoiceSetting v-model="draft.model" :label="FIT_WORDING.model.label" :options="MODELS" />
    <NumberSetting v-if="draft.model !== 'lds'" v-model="draft.states" v-bind="FIT_WORDING.states" />
    <NumberSetting v-model="draft.latents" v-bind="FIT_WORDING.latents" />
    <FitSettings :model-value="draft" :dataset :irslds="draft.model === 'irslds'" />
  </FormPanel>
</template>
