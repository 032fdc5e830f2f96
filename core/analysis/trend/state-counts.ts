import { Matrix, solve } from 'ml-matrix';
import type { Timeline } from '../../data/dataset.ts';
import { DRAWS } from '../monte-carlo.ts';
import type { CountTrend, StateCounts } from '../results.ts';
import { bestSpline, candidateSplines, inner, orthonormalise, projectOut, splineColumns } from './splines.ts';
import type { Basis, Spline } from './splines.ts';
import { trendP } from './trend-test.ts';

/** With fewer trials, autocorrelation cannot be told from a trend. */
const FEWEST_TRIALS = 20;

/** Where over this share of trials have one count, the others must come in so many separate runs. */
const [USUAL_SHARE, FEWEST_RUNS] = [0.6, 10];

/** Distinct states after each trial's first bin, whose state is arbitrary. A trial of one bin has one. */
function countStates(offsets: Int32Array, z: Int32Array): Int32Array {
  return offsets.slice(1).map((stop, i) => {
    const seen = new Set<number>();
    const first = stop - offsets[i] > 1 ? offsets[i] + 1 : offsets[i];
    for (let t = first; t < stop; t++) if (t === first || z[t] !== z[t - 1]) seen.add(z[t]);
    return seen.size;
  });
}

/** Why the test would not hold its level on these counts; null if it would. */
function whyUntestable(counts: Int32Array): string | null {
  if (counts.length < FEWEST_TRIALS) return `Testing for a trend takes at least ${FEWEST_TRIALS} trials.`;
  // A count that most trials have is the median.
  const usual = counts.toSorted()[counts.length >> 1];
  const share = counts.filter((count) => count === usual).length / counts.length;
  const runs = counts.filter((count, i) => count !== usual && (i === 0 || counts[i - 1] === usual)).length;
  return share > USUAL_SHARE && runs > 0 && runs < FEWEST_RUNS
    ? `Most trials have the same number of states, and the others come in fewer than ${FEWEST_RUNS} runs. That is too few to tell a trend from chance.`
    : null;
}

function testTrend(counts: Float64Array, { offsets, trialNumbers }: Timeline): CountTrend {
  // Counts rise with a trial's length and then level off, which a cubic in its logarithm can follow.
  const logLengths = counts.map((_, i) => Math.log(Math.max(offsets[i + 1] - offsets[i], 1)));
  const covariates = orthonormalise([counts.map(() => 1), ...splineColumns(logLengths, 3, 0)]);
  const splines = candidateSplines(Float64Array.from(trialNumbers), covariates);

  const residuals = projectOut(covariates, counts.slice());
  // Counts that are all alike, or settled by length alone, leave only rounding error.
  if (inner(residuals, residuals) < 1e-12) residuals.fill(0);
  const { spline, r2, p } = bestSpline(splines, residuals, counts.length - covariates.length);
  return {
    spline: splineAtMeanLength(counts, Float64Array.from(trialNumbers), spline, covariates),
    degree: spline.degree,
    interiorKnots: spline.interiorKnots,
    r2,
    p: trendP(residuals),
    pUncorrected: p,
    draws: DRAWS,
    lengthAdjusted: covariates.length > 1,
  };
}

/** [trials] The spline's own part of the joint fit: fitted to the counts once the effect of length is taken out. */
function splineAtMeanLength(
  counts: Float64Array,
  x: Float64Array,
  spline: Spline,
  covariates: Basis,
): Float64Array {
  const [constant, ...lengthTerms] = covariates;
  const smooth = [
    constant,
    ...orthonormalise(splineColumns(x, spline.degree, spline.interiorKnots), [constant]),
  ];
  const design = new Matrix([...smooth, ...lengthTerms]).transpose();
  const weights = solve(design, Matrix.columnVector(counts), true).to1DArray();
  return counts.map((_, i) => smooth.reduce((sum, vector, j) => sum + weights[j] * vector[i], 0));
}

/** The number of states that each trial uses, and whether it changes over the session. */
export function statesOverSession(timeline: Timeline, z: Int32Array): StateCounts {
  const perTrial = countStates(timeline.offsets, z);
  const common = { trialNumbers: timeline.trialNumbers, perTrial };
  const untestable = whyUntestable(perTrial);
  if (untestable !== null) return { ...common, trend: null, untestable };
  return { ...common, trend: testTrend(Float64Array.from(perTrial), timeline), untestable: null };
}
