<script setup lang="ts">
import { NCheckbox, NCheckboxGroup, NInput } from 'naive-ui';
import { computed } from 'vue';
import { foldProblem, splitOf } from '../../../core/data/splits/split.ts';
import { fitSpec, MODEL_LABELS } from '../../../core/ssm/spec.ts';
import {
  candidatesOf,
  sweepProblem,
  type SweepSpec,
  sweepSpec,
} from '../../../core/operations/sweep-spec.ts';
import { AUTOMATIC, wordingsOf } from '../../../core/settings/setting.ts';
import type { LightDataset } from '../../../core/store/records.ts';
import { api, attempt } from '../../api.ts';
import FormDialog from '../../forms/FormDialog.vue';
import FormSetting from '../../forms/FormSetting.vue';
import NumberSetting from '../../forms/NumberSetting.vue';
import { findProblem } from '../../forms/problem.ts';
import { draftOf } from '../../stores/drafts.ts';
import { workspace } from '../../stores/workspace.ts';
import { fitProblem } from './fit-settings.ts';
import FitSettings from './FitSettings.vue';
import SweepEstimate from './SweepEstimate.vue';

const { datasetId, dataset } = defineProps<{ datasetId: number; dataset: LightDataset }>();

const { shared: defaults, ...usual } = sweepSpec.parse({});
const draft = draftOf(`sweep ${datasetId}`, {
  ...usual,
  states: usual.states.join(', '),
  latents: '',
});
const shared = draftOf(`swept fits ${datasetId}`, defaults);

const WORDING = wordingsOf(sweepSpec);

const wordsIn = (text: string): string[] => text.split(/[\s,;]+/).filter(Boolean);

const sweep = computed((): SweepSpec => {
  const switching = draft.models.some((model) => model !== 'lds');
  const states = switching ? wordsIn(draft.states).map((K) => (K === AUTOMATIC ? null : Number(K))) : [1];
  // An empty field is automatic, as that of a single fit is.
  return {
    ...draft,
    states: states.length > 0 ? states : [null],
    latents: wordsIn(draft.latents).map(Number),
    shared: { ...shared },
  };
});

const problem = computed(() => {
  const { models, folds, shared } = sweep.value;
  if (models.length === 0) return 'Tick at least one model.';
  if (!dataset.test && splitOf(dataset).holdout === 0)
    return 'Nothing is held out, so the fits could not be compared. Build a dataset that holds out some trials.';
  return (
    findProblem(fitSpec, shared) ??
    findProblem(sweepSpec, sweep.value) ??
    sweepProblem(sweep.value) ??
    foldProblem(dataset, folds) ??
    candidatesOf(sweep.value)
      .map((spec) => fitProblem(spec, dataset))
      .find(Boolean) ??
    null
  );
});

function start(): void {
  workspace.setView({ datasetTab: 'scores' });
  void attempt(api.start({ kind: 'sweep', datasetId, sweep: sweep.value }));
}
</script>

<template>
  <FormDialog opener="Sweep…" title="Sweep" action="Start the sweep" :problem @submit="start">
    <FormSetting v-bind="WORDING.models">
      <NCheckboxGroup v-model:value="draft.models">
        <NCheckbox v-for="(label, value) in MODEL_LABELS" :key="value" :value :label />
      </NCheckboxGroup>
    </FormSetting>
    <FormSetting
      v-for="name in ['states', 'latents'] as const"
      :key="name"
      :label="WORDING[name].label"
      :help="WORDING[name].help"
      beside
    >
      <NInput
        v-model:value="draft[name]"
        :placeholder="WORDING[name].automatic ?? ''"
        :input-props="{ 'aria-label': WORDING[name].label }"
      />
    </FormSetting>
    <NumberSetting v-model="draft.seeds" v-bind="WORDING.seeds" />
    <NumberSetting v-model="draft.folds" v-bind="WORDING.folds" />
    <FitSettings :model-value="shared" :dataset :irslds="draft.models.includes('irslds')" />
    <SweepEstimate v-if="problem === null" :dataset-id :sweep />
  </FormDialog>
</template>
