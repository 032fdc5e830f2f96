import { Em, settle, type Problem, type Run } from '../fit/em.ts';

/** A law whose gain nowhere exceeds this has soft boundaries already. */
const SHARP = 10;
const SOFTENING = 0.2;
const SOFT_ITERATIONS = 15;

/**
 * A sharp boundary between two states holds the labels that formed it, even a few bins from its best place.
 * This softens the law, labels the data afresh, lets it sharpen again, and keeps the better run.
 */
export async function reopenBoundaries(problem: Problem, run: Run): Promise<Run> {
  const { model } = run;
  if (model.K === 1 || model.law.gain.every((gain) => Math.abs(gain) < SHARP)) return run;
  const soften = (value: number): number => SOFTENING * value;
  const { strength } = problem.prior;
  const prior = {
    ...problem.prior,
    strength: { ...strength, gain: soften(strength.gain), bias: soften(strength.bias) },
  };
  const law = { ...model.law, gain: model.law.gain.map(soften), bias: model.law.bias.map(soften) };
  const em = new Em({ ...problem, prior });
  const reopened = await settle(
    problem,
    await em.advance(await em.begin({ ...model, law }), SOFT_ITERATIONS),
  );
  return reopened.objective > run.objective ? reopened : run;
}
