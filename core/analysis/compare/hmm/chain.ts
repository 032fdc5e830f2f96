// The engine's forward-backward, for a plain Markov chain.
import { sum } from '../../../numerics/dense.ts';
import { withWorkspace, workspace } from '../../../numerics/kernels.ts';
import { ForwardBackward } from '../../../ssm/messages/forward-backward.ts';
import { FixedOdds } from '../../../ssm/transitions/odds.ts';

export interface Chain {
  K: number;
  initial: Float64Array; // [K]
  transitions: Float64Array; // [K, K] from each state to each; all above 0
}

export interface Smoothed {
  logLikelihood: number;
  /** [bins, K] Given all of the bin's run. */
  probability: Float64Array;
  /** The expected number of runs that begin in each state [K], and of steps between each two [K, K]. */
  firsts: Float64Array;
  steps: Float64Array;
}

/** @param logLikelihoods [bins, K] of runs that have these `lengths`, end to end */
export function smoothRuns(
  { K, initial, transitions }: Chain,
  logLikelihoods: Float64Array,
  lengths: number[],
): Smoothed {
  const smoothed = {
    logLikelihood: 0,
    probability: new Float64Array(logLikelihoods.length),
    firsts: new Float64Array(K),
    steps: new Float64Array(K * K),
  };
  return withWorkspace(() => {
    // The engine reads no bin 0, so a run starts at its bin 1, which is entered with the weights of `expLogits`.
    const rows = Math.max(...lengths) + 1;
    const [expLogits, normaliser, padded] = [1, 1, 0].map((value) => workspace(rows * K).fill(value));
    const odds = new FixedOdds({ K, G: transitions.map(Math.log) });
    expLogits.set(initial, K);
    const totals = initial.map((_, i) => sum(odds.E.subarray(i * K, (i + 1) * K)));
    for (let row = 2; row < rows; row++) normaliser.set(totals, row * K);
    const edges = { odds, expLogits, expLogitsUpper: expLogits, normaliser, softmaxShare: 1, floor: 0 };
    const messages = new ForwardBackward(K, rows);

    let at = 0;
    for (const bins of lengths) {
      padded.set(logLikelihoods.subarray(at, at + bins * K), K);
      smoothed.logLikelihood += messages.smooth(edges, padded, bins + 1);
      messages.addCounts(smoothed.steps, edges, bins + 1);
      smoothed.probability.set(messages.probability.subarray(K, (bins + 1) * K), at);
      for (let k = 0; k < K; k++) smoothed.firsts[k] += smoothed.probability[at + k];
      at += bins * K;
    }
    return smoothed;
  });
}
