<script setup lang="ts">
import { NButton, NCheckbox } from 'naive-ui';
import { computed, defineAsyncComponent, ref } from 'vue';
import { MOST_BETA } from '../../core/analysis/prior-spec.ts';
import { EMISSION_LABELS } from '../../core/figures/fit-facts.ts';
import { betaOf, type FitSpec, fitSpec, MODEL_LABELS, type ModelName } from '../../core/inference/spec.ts';
import type { LightDataset } from '../../core/project/records.ts';
import { api, useAttempt } from '../api.ts';
import { significant } from '../format.ts';
import { useDrafts } from '../stores/drafts.ts';
import ChoiceSetting from './ChoiceSetting.vue';
import FormPanel from './FormPanel.vue';
import FormSetting from './FormSetting.vue';
import NumberSetting from './NumberSetting.vue';
import { findProblem, type Wording } from './problem.ts';
import { SCALAR_WORDING } from './scalar-wording.ts';

const PriorPanel = defineAsyncComponent(() => import('./PriorPanel.vue'));

const { datasetId, dataset } = defineProps<{ datasetId: number; dataset: LightDataset }>();
const { binSeconds, population } = dataset;
const exploring = ref(false);
const attempt = useAttempt();
const draft = useDrafts().draftOf(datasetId, fitSpec.parse({}));

const MODEL_HELP: Record<ModelName, string> = {
  irslds: 'Switches depend on the latents and on the states visited lately. Spare states are merged.',
  rslds: 'Switches depend on the latents and on the present state.',
  slds: 'Switches depend on the present state alone.',
  lds: 'One state and no switches: the baseline that a switching model should beat.',
};

const EMISSION_HELP = {
  gaussian: `Fits ${population ? 'the principal components, as the paper does' : 'the channels as real numbers'}.`,
  poisson: `Fits ${population ? 'each unit’s raw counts' : 'the channels as counts'}. Slower, and its score is in other units.`,
};

const MEMORY_HELP = {
  matrix: 'Remembers the latents, as if the present state had always held. The paper’s inference.',
  path: 'Remembers the states really visited. Try it where stays are not geometric.',
};

const SCALARS = ['alpha', 'gamma', 'kappa', 'decay'] as const;

const WORDING = {
  ...SCALAR_WORDING,
  gamma: { ...SCALAR_WORDING.gamma, unit: binSeconds === null ? 'per bin' : 'per s' },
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

/** What only an irSLDS has, as it is by default. */
const UNSET = {
  memory: 'matrix',
  alpha: null,
  gamma: null,
  kappa: null,
  decay: null,
  keepStates: false,
} as const;

const spec = computed((): FitSpec => ({
  ...draft,
  ...(draft.model !== 'irslds' && UNSET),
  ...(draft.model === 'lds' && { states: 1 }),
}));

const problem = computed(() => {
  const { latents, emissions, gamma, decay } = spec.value;
  const channels = (emissions === 'poisson' && population?.units.length) || dataset.channels;
  if ((latents ?? 0) > channels)
    return `${WORDING.latents.label}: enter ${channels} or less, as the dataset has no more channels.`;
  if ((betaOf(spec.value, binSeconds) ?? 0) > MOST_BETA + 1e-12)
    return `${WORDING.gamma.label}: enter ${significant(MOST_BETA / (binSeconds ?? 1), 6)} or less.`;
  if (gamma === 0 && decay === 0) return 'The diffusion and the decay cannot both be 0.';
  return findProblem(fitSpec, spec.value, WORDING);
});

function usePrior(scalars: Pick<FitSpec, 'states' | (typeof SCALARS)[number]>): void {
  Object.assign(draft, scalars, { memory: 'path' });
  exploring.value = false;
}
</script>

<template>
  <FormPanel
    title="New fit"
    :action="`Fit ${MODEL_LABELS[draft.model]}`"
    :problem
    @submit="attempt(api.startFit({ datasetId, spec }))"
  >
    <ChoiceSetting v-model="draft.model" label="Model" :options="MODEL_LABELS" :help="MODEL_HELP" />
    <NumberSetting v-if="draft.model !== 'lds'" v-model="draft.states" v-bind="WORDING.states" />
    <NumberSetting v-model="draft.latents" v-bind="WORDING.latents" />
    <ChoiceSetting
      v-model="draft.emissions"
      label="Emissions"
      :options="EMISSION_LABELS"
      :help="EMISSION_HELP"
    />
    <details v-if="draft.model === 'irslds'">
      <summary>Memory and scalars</summary>
      <div class="stack">
        <ChoiceSetting
          v-model="draft.memory"
          label="Memory"
          :options="{ matrix: 'Matrix', path: 'Path' }"
          :help="MEMORY_HELP"
        />
        <div class="row">
          <NButton
            size="small"
            @click="Object.assign(draft, UNSET, { decay: 0, keepStates: draft.keepStates })"
            >Published model</NButton
          >
          <NButton size="small" @click="exploring = true">Sample the prior…</NButton>
        </div>
        <p class="help">
          A number fixes a scalar, and an empty one is learned. The published model has no decay.
        </p>
        <NumberSetting
          v-for="name in SCALARS"
          :key="name"
          v-model="draft[name]"
          v-bind="WORDING[name]"
          automatic="learned"
        />
      </div>
    </details>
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
    <PriorPanel v-if="exploring" :spec :bin-seconds @use="usePrior" @close="exploring = false" />
  </FormPanel>
</template>
