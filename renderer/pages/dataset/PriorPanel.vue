<!-- Samples state sequences from the `path` prior as its scalars move. -->
<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed, shallowReactive } from 'vue';
import { samplePrior } from '../../../core/analysis/dynamics/prior.ts';
import { DEFAULT_BETA, MOST_BETA, priorSpec } from '../../../core/analysis/dynamics/prior-spec.ts';
import { priorRaster } from '../../../core/views/states/prior.ts';
import { rounded } from '../../../core/views/wording.ts';
import { wordingsOf } from '../../../core/settings/setting.ts';
import { betaOf, type FitRequest } from '../../../core/ssm/spec.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import WideDialog from '../../components/WideDialog.vue';
import { significant } from '../../format.ts';
import FormSetting from '../../forms/FormSetting.vue';

const { spec, binSeconds } = defineProps<{ spec: FitRequest; binSeconds: number | null }>();
defineEmits<{ use: [Pick<FitRequest, 'states' | 'alpha' | 'gamma' | 'kappa' | 'decay'>]; close: [] }>();

const WORDING = wordingsOf(priorSpec);

/** Here γ is per bin, so that its range is the same for every dataset. */
const SLIDERS = {
  states: { min: 2, max: 32, step: 1 },
  alpha: { min: 0, max: 0.05, step: 0.0005 },
  gamma: { min: 0, max: MOST_BETA, step: 0.005 },
  kappa: { min: -2, max: 4, step: 0.05 },
  sigma: { min: -2, max: 8, step: 0.1 },
  decay: { min: 0, max: 1, step: 0.01 },
};
type Name = keyof typeof SLIDERS;

const given = {
  ...spec,
  states: Math.round(spec.states ?? 0) || null,
  gamma: betaOf(spec, binSeconds),
  sigma: null,
};
const values = shallowReactive({ ...priorSpec.parse({ binSeconds }), gamma: DEFAULT_BETA });
for (const name of Object.keys(SLIDERS) as Name[]) {
  const { min, max } = SLIDERS[name];
  values[name] = Math.min(max, Math.max(min, given[name] ?? values[name]));
}

const settings = computed(() => ({ ...values, gamma: rounded(values.gamma / (binSeconds ?? 1), 13) }));
const figure = computed(() => values.gamma + values.decay > 0 && priorRaster(samplePrior(settings.value)));
const unitOf = (name: Name): string => (name === 'gamma' ? ` per ${binSeconds === null ? 'bin' : 's'}` : '');
</script>

<template>
  <WideDialog
    :model-value="true"
    title="The prior with path memory"
    :width="1080"
    height="620px"
    @update:model-value="$emit('close')"
  >
    <div class="split fill prior">
      <div class="stack sliders">
        <FormSetting
          v-for="(range, name) in SLIDERS"
          :key="name"
          :label="`${WORDING[name].label} = ${significant(settings[name])}${unitOf(name)}`"
          :help="WORDING[name].help"
        >
          <input
            v-model.number="values[name]"
            type="range"
            :aria-label="WORDING[name].label"
            v-bind="range"
          />
        </FormSetting>
        <span class="fill" />
        <div class="row">
          <NButton size="medium" @click="values.seed++">Draw again</NButton>
          <NButton size="medium" type="primary" :disabled="!figure" @click="$emit('use', settings)"
            >Fix these in the fit</NButton
          >
        </div>
      </div>
      <FigurePanel v-if="figure" :figure file-name="Prior" simulated />
      <p v-else class="centred muted">
        With neither diffusion nor decay, influence grows without end. Raise one.
      </p>
    </div>
  </WideDialog>
</template>

<style scoped>
.prior {
  gap: 20px;
}

.sliders {
  flex: none;
  width: 290px;
  overflow-y: auto;
}
</style>
