// State sequences from the irSLDS's `path` prior: the transition law alone, with no latents to drive it.
import { offsetsOf } from '../../data/binning/bins.ts';
import { plainTimeline, type Timeline } from '../../data/dataset.ts';
import { UserError } from '../../errors.ts';
import { transitionRule } from '../../ssm/sampling/sample.ts';
import { softmaxForm } from '../../ssm/transitions/transitions.ts';
import { seededRandom } from '../../numerics/random.ts';
import { DEFAULT_BETA, MOST_BETA, type PriorSpec } from './prior-spec.ts';
import type { DiffusionTransitions } from '../../ssm/transitions/diffusion.ts';

export interface PriorSample {
  law: DiffusionTransitions;
  timeline: Timeline;
  z: Int32Array; // [bins]
}

export function samplePrior(spec: PriorSpec): PriorSample {
  const { states: K, alpha, gamma, kappa, sigma, decay, binSeconds, trials, bins, seed } = spec;
  const beta = gamma === null ? DEFAULT_BETA : gamma * (binSeconds ?? 1);
  if (beta > MOST_BETA + 1e-12) {
    const most =
      binSeconds === null ? `${MOST_BETA} a bin` : `${MOST_BETA / binSeconds} a second in these bins`;
    throw new UserError(`The diffusion γ can be at most ${most}.`);
  }
  if (beta === 0 && decay === 0) throw new UserError('Set the diffusion γ or the decay above 0.');
  const law: DiffusionTransitions = {
    kind: 'diffusion',
    memory: 'path',
    initial: new Float64Array(K).fill(1 / K),
    recurrentWeights: new Float64Array(),
    recurrentBias: new Float64Array(K),
    alpha,
    beta,
    kappa,
    sigma,
    lambda: decay,
    fixed: [],
  };
  const rule = transitionRule(softmaxForm(law), seededRandom(seed));
  const states = new Int32Array(trials * bins);
  for (let first = 0; first < states.length; first += bins) {
    for (let t = 1; t < bins; t++) states[first + t] = rule(t, states[first + t - 1], law.recurrentWeights);
    states[first] = states[first + 1];
  }
  const offsets = offsetsOf(new Array<number>(trials).fill(bins));
  return { law, timeline: plainTimeline(offsets, binSeconds), z: states };
}
