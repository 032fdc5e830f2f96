// The last step of the initialisation of recurrent transitions.
import { Em, runShortEm, type Problem, type EmState } from '../fit/em.ts';

/** A law whose recurrent weights nowhere exceed this has soft boundaries already. */
const SHARP = 10;
const SOFTENING = 0.2;
const SOFT_ITERATIONS = 15;

/**
 * A sharp boundary between two states holds the labels that formed it, even a few bins from its best place.
 * This softens the law, labels the data afresh, lets it sharpen again, and keeps the better run.
 */
export async function annealBoundaries(problem: Problem, run: EmState): Promise<EmState> {
  const { model } = run;
  if (model.K === 1 || model.transitions.recurrentWeights.every((weight) => Math.abs(weight) < SHARP))
    return run;
  const soften = (value: number): number => SOFTENING * value;
  const { strength } = problem.prior;
  const prior = {
    ...problem.prior,
    strength: {
      ...strength,
      recurrentWeights: soften(strength.recurrentWeights),
      recurrentBias: soften(strength.recurrentBias),
    },
  };
  const transitions = {
    ...model.transitions,
    recurrentWeights: model.transitions.recurrentWeights.map(soften),
    recurrentBias: model.transitions.recurrentBias.map(soften),
  };
  const em = new Em({ ...problem, prior });
  const annealed = await runShortEm(
    problem,
    await em.advance(await em.begin({ ...model, transitions }), SOFT_ITERATIONS),
  );
  return annealed.objective > run.objective ? annealed : run;
}
