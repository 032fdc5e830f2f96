<!-- The settings of a fit but for its model, K and D. They are changed in place. -->
<script setup lang="ts">
import { NButton, NCheckbox } from 'naive-ui';
import { defineAsyncComponent, ref } from 'vue';
import { IRSLDS_DEFAULTS } from '../../../core/analysis/compare/candidate.ts';
import type { FitSpec } from '../../../core/ssm/spec.ts';
import type { LightDataset } from '../../../core/store/records.ts';
import ChoiceSetting from '../../forms/ChoiceSetting.vue';
import FormSetting from '../../forms/FormSetting.vue';
import NumberSetting from '../../forms/NumberSetting.vue';
import { FIT_WORDING } from '../../forms/wording.ts';
import { EMISSION_FAMILIES, type FamilyName } from '../../../core/ssm/emissions/families.ts';

const PriorPanel = defineAsyncComponent(() => import('./PriorPanel.vue'));

const { dataset } = defineProps<{ dataset: LightDataset; irslds: boolean }>();
const draft = defineModel<FitSpec>({ required: true });
const { binSeconds, population } = dataset;
const exploring = ref(false);

const EMISSIONS: Record<FamilyName, string[]> = {
  gaussian: [
    EMISSION_FAMILIES.gaussian.label,
    `Fits ${population ? 'the principal components, as the paper does' : 'the channels as real numbers'}.`,
  ],
  poisson: [
    EMISSION_FAMILIES.poisson.label,
    `Fits ${population ? 'each unit’s raw counts' : 'the channels as counts'}. Slower, and its score is in other units.`,
  ],
};

const MEMORIES = {
  matrix: [
    'Matrix',
    'Remembers the latents, as if the present state had always held. The paper’s inference.',
  ],
  path: ['Path', 'Remembers the states really visited. Try it where stays are not geometric.'],
};

const SCALARS = ['alpha', 'gamma', 'kappa', 'decay'] as const;

const WORDING = {
  ...FIT_WORDING,
  gamma: { ...FIT_WORDING.gamma, unit: binSeconds === null ? 'per bin' : 'per s' },
};

function usePrior({
  states,
  alpha,
  gamma,
  kappa,
  decay,
}: Pick<FitSpec, 'states' | (typeof SCALARS)[number]>): void {
  Object.assign(draft.value, { states, alpha, gamma, kappa, decay, memory: 'path' });
  exploring.value = false;
}
</script>

<template>
  <ChoiceSetting v-model="draft.emissions" :label="WORDING.emissions.label" :options="EMISSIONS" />
  <details v-if="irslds">
    <summary>Memory and scalars</summary>
    <div class="stack">
      <ChoiceSetting v-model="draft.memory" :label="WORDING.memory.label" :options="MEMORIES" />
      <div class="row">
        <NButton @click="Object.assign(draft, IRSLDS_DEFAULTS, { decay: 0, keepStates: draft.keepStates })"
          >Published model</NButton
        >
        <NButton @click="exploring = true">Sample the prior…</NButton>
      </div>
      <p class="help">
        A number fixes a scalar, and an empty one is learned. The published model has no decay.
      </p>
      <NumberSetting v-for="name in SCALARS" :key="name" v-model="draft[name]" v-bind="WORDING[name]" />
    </div>
  </details>
  <details>
    <summary>More settings</summary>
    <div class="stack">
      <NumberSetting v-model="draft.starts" v-bind="WORDING.starts" />
      <NumberSetting v-model="draft.iterations" v-bind="WORDING.iterations" />
      <NumberSetting v-model="draft.seed" v-bind="WORDING.seed" />
      <FormSetting v-if="irslds" v-bind="WORDING.keepStates" beside>
        <NCheckbox v-model:checked="draft.keepStates" label="Keep all K" />
      </FormSetting>
    </div>
  </details>
  <PriorPanel v-if="exploring" :spec="draft" :bin-seconds @use="usePrior" @close="exploring = false" />
</template>
