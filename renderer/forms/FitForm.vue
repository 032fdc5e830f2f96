<script setup lang="ts">
import { NCheckbox, NRadio, NRadioGroup } from 'naive-ui';
import { computed } from 'vue';
import { type FitSpec, fitSpec, MODEL_LABELS, type ModelName, MODELS } from '../../core/inference/spec.ts';
import { api, useAttempt } from '../api.ts';
import { useDrafts } from '../stores/drafts.ts';
import FormPanel from './FormPanel.vue';
import FormSetting from './FormSetting.vue';
import NumberSetting from './NumberSetting.vue';
import { findProblem, type Wording } from './problem.ts';

const { datasetId, channels } = defineProps<{ datasetId: number; channels: number }>();
const attempt = useAttempt();
const draft = useDrafts().draftOf(datasetId, fitSpec.parse({}));

const MODEL_HELP: Record<ModelName, string> = {
  irslds: 'Switches depend on the latents and on the states visited lately. Spare states are merged.',
  rslds: 'Switches depend on the latents and on the present state.',
  slds: 'Switches depend on the present state alone.',
  lds: 'One state and no switches: the baseline that a switching model should beat.',
};

const WORDING = {
  states: { label: 'States (K)', help: 'The most states that the model may use.' },
  latents: {
    label: 'Latents (D)',
    help: 'Dimensions of the dynamics. Left empty, it is chosen from the training trials.',
    automatic: 'automatic',
  },
  starts: { label: 'Starts', help: 'More starts take longer, and miss the best fit less often.' },
  iterations: {
    label: 'Iterations',
    help: 'Left empty, the fit stops when it has converged.',
    automatic: 'to convergence',
  },
  seed: { label: 'Seed', help: 'The same seed gives the same fit.' },
} satisfies Record<string, Wording>;

const spec = computed((): FitSpec => ({ ...draft, states: draft.model === 'lds' ? 1 : draft.states }));

const problem = computed(() =>
  (draft.latents ?? 0) > channels
    ? `${WORDING.latents.label}: enter ${channels} or less, as the dataset has no more channels.`
    : findProblem(fitSpec, spec.value, WORDING),
);
</script>

<template>
  <FormPanel
    title="New fit"
    :action="`Fit ${MODEL_LABELS[draft.model]}`"
    :problem
    @submit="attempt(api.startFit({ datasetId, spec }))"
  >
    <FormSetting label="Model" :help="MODEL_HELP[draft.model]">
      <NRadioGroup v-model:value="draft.model" name="model" size="small">
        <NRadio v-for="model in MODELS" :key="model" :value="model" :label="MODEL_LABELS[model]" />
      </NRadioGroup>
    </FormSetting>
    <NumberSetting v-if="draft.model !== 'lds'" v-model="draft.states" v-bind="WORDING.states" />
    <NumberSetting v-model="draft.latents" v-bind="WORDING.latents" />
    <details>
      <summary>More settings</summary>
      <div class="stack">
        <NumberSetting v-model="draft.starts" v-bind="WORDING.starts" />
        <NumberSetting v-model="draft.iterations" v-bind="WORDING.iterations" />
        <NumberSetting v-model="draft.seed" v-bind="WORDING.seed" />
        <FormSetting
          v-if="draft.model === 'irslds'"
          label="Spare states"
          help="Otherwise, states that do not pay for themselves are merged into others."
          beside
        >
          <NCheckbox v-model:checked="draft.keepStates" size="small" label="Keep all K" />
        </FormSetting>
      </div>
    </details>
  </FormPanel>
</template>

<style scoped>
summary {
  margin-bottom: 12px;
  color: var(--accent);
  cursor: pointer;
}
</style>
