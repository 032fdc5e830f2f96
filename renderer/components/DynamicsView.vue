<script setup lang="ts">
import { NButton, NSelect } from 'naive-ui';
import { computed, ref, shallowRef } from 'vue';
import { type FittedPaths, stateDynamics } from '../../core/analysis/linear-dynamics.ts';
import { eigenvalueFigure, modeTable } from '../../core/figures/eigenvalues.ts';
import { FLOW_PANELS, flowFields } from '../../core/figures/flow-fields.ts';
import { latentName } from '../../core/figures/latent-plane.ts';
import { modelSamples } from '../../core/figures/model-samples.ts';
import { stateLabel } from '../../core/figures/style.ts';
import { range } from '../../core/numerics/matrices.ts';
import { api, valueOf } from '../api.ts';
import { trialNames } from '../format.ts';
import FigurePanel from './FigurePanel.vue';
import type { FitViewProps } from './fit-view-props.ts';
import StepPicker from './StepPicker.vue';
import ViewSwitch from './ViewSwitch.vue';

const { fitId, dataset, fit, names } = defineProps<FitViewProps>();
const trial = defineModel<number>('trial', { required: true });
const trials = trialNames(dataset);
const { model } = fit;

const paths = shallowRef<FittedPaths>();
const problem = ref<string>();
valueOf(api.getLatents({ id: fitId })).then(
  (latents) => (paths.value = { model, offsets: dataset.offsets, z: fit.posterior.z, ...latents }),
  (error: Error) => (problem.value = error.message),
);
const states = computed(() => (paths.value ? stateDynamics(paths.value) : []));
const scene = computed(
  () => paths.value && { timeline: dataset, paths: paths.value, states: states.value, names },
);

const VIEWS = { flow: 'Flow fields', eigenvalues: 'Eigenvalues', table: 'Table', samples: 'Samples' };
const view = ref<keyof typeof VIEWS>('flow');
const seed = ref(fit.spec.seed);

const AXES = ['Across', 'Up'];
const latents = range(model.D).map((value) => ({ value, label: latentName(value) }));
const plane = shallowRef(range(Math.min(model.D, 2)));
/** Choosing the other axis's latent swaps the two. */
function setAxis(axis: number, latent: number): void {
  plane.value = plane.value.map((own, i, all) => (i === axis ? latent : own === latent ? all[axis] : own));
}

/** The states together, a page at a time, and then each alone. */
const choices = computed(() => {
  const all = states.value;
  const pages = all.length > 1 ? Math.ceil(all.length / FLOW_PANELS) : 0;
  return [
    ...range(pages).map((page) => ({
      name: pages > 1 ? `All states, ${page + 1} of ${pages}` : 'All states',
      shown: all.slice(page * FLOW_PANELS, (page + 1) * FLOW_PANELS),
    })),
    ...all.map((own) => ({ name: stateLabel(own.state, names), shown: [own] })),
  ];
});
const choice = ref(0);

const table = computed(() => scene.value && modeTable(scene.value));
const figure = computed(() => {
  if (!scene.value || view.value === 'table') return null;
  if (view.value === 'eigenvalues') return eigenvalueFigure(scene.value);
  if (view.value === 'samples') return modelSamples(scene.value, plane.value, seed.value);
  return flowFields(scene.value, choices.value[choice.value].shown, plane.value, trial.value);
});
</script>

<template>
  <div class="row toolbar">
    <ViewSwitch v-model="view" label="Figure" :options="VIEWS" />
    <div v-if="model.D > 2 && ['flow', 'samples'].includes(view)" class="row plane">
      <div
        v-for="(axis, i) in AXES"
        :key="axis"
        role="group"
        :aria-label="axis"
        :title="`The latent along the ${i === 0 ? 'horizontal' : 'vertical'} axis.`"
      >
        <NSelect :value="plane[i]" size="small" :options="latents" @update:value="setAxis(i, $event)" />
      </div>
    </div>
    <template v-if="view === 'flow'">
      <StepPicker v-model="choice" class="narrow" label="States" :names="choices.map(({ name }) => name)" />
      <StepPicker v-model="trial" label="Trial" :names="trials" />
    </template>
    <NButton
      v-if="view === 'samples'"
      size="small"
      title="Draws new samples, with the next seed."
      @click="seed++"
    >
      Draw again
    </NButton>
  </div>
  <p v-if="problem" class="centred muted" role="alert">{{ problem }}</p>
  <FigurePanel
    v-else-if="figure"
    :key="view"
    :figure
    :file-name="`${fileName}, ${VIEWS[view]}`"
    :simulated="dataset.simulated"
  />
  <template v-else-if="table">
    <div class="fill modes" tabindex="0">
      <table class="plain-table" aria-label="Fixed points and modes">
        <thead>
          <tr>
            <th v-for="column in table.columns" :key="column">{{ column }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="(row, i) in table.rows" :key="i">
            <td v-for="(cell, j) in row" :key="j">{{ cell }}</td>
          </tr>
        </tbody>
      </table>
    </div>
    <p class="help">
      A mode shrinks by a factor of e in its time constant, or grows so if it is unstable. A fixed point
      outside its state's data is an extrapolation: the activity does not go there in that state.
    </p>
  </template>
  <p v-else class="centred muted" role="status">Loading…</p>
</template>

<style scoped>
.plane {
  gap: 4px;
}

.plane .n-select,
.narrow :deep(.n-select) {
  width: 98px;
}

.modes {
  overflow: auto;
}

.modes th {
  position: sticky;
  top: 0;
  background: var(--paper);
}

.modes :is(th, td):is(:nth-child(2), :last-child) {
  padding-left: 24px;
  text-align: left;
}
</style>
