<script setup lang="ts">
import { objectiveTrace } from '../../core/figures/objective-trace.ts';
import { MODEL_LABELS } from '../../core/inference/spec.ts';
import type { LightFit } from '../../core/project/records.ts';
import { counted, duration, type Fact, significant, whole } from '../format.ts';
import FactList from './FactList.vue';
import FigurePanel from './FigurePanel.vue';

const { fit } = defineProps<{ fit: LightFit; fileName: string; simulated: boolean }>();
const { spec, model, heldOut } = fit;
const { law } = model;
const figure = objectiveTrace(fit.objective);

const settings: Fact[] = [
  ['Model', MODEL_LABELS[spec.model]],
  ['States (K)', whole(model.K), model.K < spec.states ? `of ${spec.states} allowed` : ''],
  ['Latents (D)', whole(model.D), spec.latents === null ? 'automatic' : ''],
  ['Starts', whole(spec.starts)],
  ['Seed', String(spec.seed)],
];

const run: Fact[] = [
  ['Iterations', whole(fit.objective.length), fit.converged ? 'converged' : 'not converged'],
  ['Time per iteration', duration(fit.secondsPerIteration)],
];
if (heldOut) {
  run.push([
    'Held-out log-likelihood',
    `${significant(heldOut.logLikelihood, 7)} nats`,
    `in ${counted(heldOut.bins, 'bin')}`,
  ]);
}

const scalars: Fact[] | false = law.kind === 'diffusion' && [
  ['α', significant(law.alpha), 'the floor under every transition'],
  ['γ Δt', significant(law.beta), 'diffusion per bin, at most 0.25'],
  ['κ', significant(law.kappa), 'reinforcement of the present state'],
  ['λ', significant(law.lambda), 'decay per bin'],
];
</script>

<template>
  <div class="split fill">
    <div class="stack lists">
      <FactList title="Settings" :facts="settings" />
      <FactList title="Run" :facts="run" />
      <FactList v-if="scalars" title="Learned scalars" :facts="scalars" />
    </div>
    <FigurePanel :figure :file-name :simulated />
  </div>
</template>

<style scoped>
.lists {
  flex: none;
  gap: 20px;
  width: 420px;
  overflow-y: auto;
}
</style>
