<script setup lang="ts">
import { NButton, NSelect } from 'naive-ui';
import { computed, watchEffect } from 'vue';
import { eigenvalueFigure, modeTable } from '../../../core/views/dynamics/eigenvalues.ts';
import type { Figure } from '../../../core/views/plot/figure.ts';
import { FLOW_PANELS } from '../../../core/views/dynamics/flow-fields.ts';
import { latentName } from '../../../core/views/dynamics/latent-plane.ts';
import { stateLabel } from '../../../core/views/plot/style.ts';
import { range } from '../../../core/numerics/matrices.ts';
import type { Outcome } from '../../../electron/contract.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import ReplyStatus from '../../components/ReplyStatus.vue';
import SideSetting from '../../components/SideSetting.vue';
import StepPicker from '../../components/StepPicker.vue';
import ViewSwitch from '../../components/ViewSwitch.vue';
import { useDrafts } from '../../stores/drafts.ts';
import { useExploring } from './exploring.ts';
import SelectionPanel from './SelectionPanel.vue';

defineProps<{ fileName: string }>();
const { fitId, dataset, fit, names, look, trial, sequence, stateDynamics, flowFields, samples } =
  useExploring();
const { D } = fit.model;

const VIEWS = { flow: 'Flow fields', eigenvalues: 'Eigenvalues', table: 'Table', samples: 'Samples' };
const own = useDrafts().draftOf(`dynamics ${fitId}`, {
  view: 'flow' as keyof typeof VIEWS,
  plane: range(Math.min(D, 2)),
  choice: 0,
  seed: fit.spec.seed,
});

const AXES = ['Across', 'Up'];
const latents = range(D).map((value) => ({ value, label: latentName(value) }));
/** Choosing the other axis's latent swaps the two. */
function setAxis(axis: number, latent: number): void {
  own.plane = own.plane.map((one, i, all) => (i === axis ? latent : one === latent ? all[axis] : one));
}

const dynamics = computed(stateDynamics);
const scene = computed(
  () => dynamics.value?.ok && { timeline: dataset, states: dynamics.value.value, ...look.value },
);

/** The states together, a page at a time, and then each alone. */
const choices = computed(() => {
  const all = scene.value ? scene.value.states.map(({ state }) => state) : [];
  const pages = all.length > 1 ? Math.ceil(all.length / FLOW_PANELS) : 0;
  return [
    ...range(pages).map((page) => ({
      name: pages > 1 ? `All states, ${page + 1} of ${pages}` : 'All states',
      shown: all.slice(page * FLOW_PANELS, (page + 1) * FLOW_PANELS),
    })),
    ...all.map((state) => ({ name: stateLabel(state, names.value), shown: [state] })),
  ];
});
const flowsIn = (one: number): Outcome<Figure> | null =>
  flowFields(choices.value[own.choice].shown, own.plane, one);

const reply = computed((): Outcome<Figure> | null => {
  if (!scene.value) return dynamics.value?.ok === false ? dynamics.value : null;
  if (own.view === 'flow') return flowsIn(trial.value);
  if (own.view === 'samples') return samples(own.plane, own.seed);
  return { ok: true, value: eigenvalueFigure(scene.value) };
});
// The neighbouring trials' figures are fetched beforehand, but only once this one is painted, as each is slow to take in.
watchEffect((onCleanup) => {
  if (own.view !== 'flow' || !reply.value?.ok) return;
  const at = sequence.value.indexOf(trial.value);
  const neighbours = [at + 1, at - 1].flatMap((place) => sequence.value[place] ?? []);
  const idle = requestIdleCallback(() => neighbours.forEach(flowsIn));
  onCleanup(() => cancelIdleCallback(idle));
});

/** A view's figure stays up until its next has come. */
const shown = computed<{ view: keyof typeof VIEWS; figure: Figure } | undefined>((before) => {
  if (reply.value) return reply.value.ok ? { view: own.view, figure: reply.value.value } : undefined;
  return before?.view === own.view ? before : undefined;
});
const table = computed(() => own.view === 'table' && scene.value && modeTable(scene.value));
</script>

<template>
  <SelectionPanel :follows="own.view === 'flow' ? ['trial'] : own.view === 'samples' ? ['align'] : []">
    <div class="row toolbar">
      <ViewSwitch v-model="own.view" label="Figure" :options="VIEWS" />
      <NButton
        v-if="own.view === 'samples'"
        size="small"
        title="Draws new samples, with the next seed."
        @click="own.seed++"
      >
        Draw again
      </NButton>
    </div>
    <template v-if="table">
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
    <FigurePanel
      v-else-if="shown"
      :key="own.view"
      :figure="shown.figure"
      :aria-busy="!reply"
      :file-name="`${fileName}, ${VIEWS[own.view]}`"
      :simulated="dataset.simulated"
    />
    <ReplyStatus v-else :reply />
    <template #settings>
      <template v-if="D > 2 && ['flow', 'samples'].includes(own.view)">
        <SideSetting
          v-for="(axis, i) in AXES"
          :key="axis"
          :label="axis"
          :help="`The latent along the ${i === 0 ? 'horizontal' : 'vertical'} axis.`"
        >
          <NSelect :value="own.plane[i]" size="small" :options="latents" @update:value="setAxis(i, $event)" />
        </SideSetting>
      </template>
      <StepPicker
        v-if="own.view === 'flow'"
        v-model="own.choice"
        label="Panels"
        title="The states that are drawn: all together, or one alone."
        :names="choices.map(({ name }) => name)"
      />
    </template>
  </SelectionPanel>
</template>

<style scoped>
.modes {
  overflow: auto;
}

.modes td:nth-child(3) {
  white-space: nowrap;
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
