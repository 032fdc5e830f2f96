// Variational EM under priors, with a posterior q(z) q(x) whose q(x) is Gaussian. The objective is the evidence
// lower bound plus the log priors. It never falls, except with `path` memory, whose q(z) is approximate.

import type { Model } from '../model.ts';
import { requireFinite } from '../../numerics/finite.ts';
import { dynamicsLogPrior, maximiseDynamics } from '../dynamics.ts';
import { ROUNDING } from './e-step.ts';
import { emissionsLogPrior, improveEmissions } from '../emissions/emissions.ts';
import { lawLogPrior } from '../transitions/prior.ts';
import { improveLaw } from '../transitions/m-step.ts';
import { allocateLatents, layoutOf, type Latents } from '../messages/moments.ts';
import type { Prior } from '../priors.ts';
import { allTrials, binsOf, type Observed } from '../series.ts';
import type { Statistics } from './statistics.ts';
import { seed, sweep } from './passes.ts';
import { softmaxForm } from '../transitions/transitions.ts';

/** In nats a bin: how far an iteration may lower the objective of `path` memory. */
const PATH_SLACK = 1e-3;

/**
 * Larger latents are improved in place, which halves their memory. A step that is then rejected leaves them a little
 * worse, and the shorter step that follows has to make that up.
 */
const LARGEST_COPIED = 2 ** 23;

export interface Problem {
  series: Observed;
  prior: Prior;
}

/** Where a run of EM stands. Plain data, so it can move between threads. */
export interface Run {
  model: Model;
  latents: Latents;
  statistics: Statistics;
  objective: number;
  /** The share of a Newton step that the law and Poisson emissions take next. */
  stepLength: number;
}

/** Makes passes over all of a series: on this thread, or spread over a pool. */
export interface Sweeper {
  allocate(model: Model): Latents;
  seed(model: Model, latents: Latents): Promise<void>;
  sweep(model: Model, latents: Latents, next: Latents | null): Promise<Statistics>;
}

export function localSweeper(series: Observed): Sweeper {
  const chunk = allTrials(series);
  return {
    allocate: ({ K, D }) => allocateLatents(series.offsets, K, D),
    seed: async (model, latents) => seed({ series, chunk, model, latents }),
    sweep: async (model, latents, next) => sweep({ series, chunk, model, latents, next }),
  };
}

/** A run takes over the latents that it is given, and overwrites them as it goes, unless it is `lawOnly`. */
export class Em {
  private readonly problem: Problem;
  private readonly sweeper: Sweeper;
  /** Improves the transition law and q(z) alone, at a fixed q(x). */
  private readonly lawOnly: boolean;
  private spare: Latents | null = null;

  constructor(problem: Problem, options: { sweeper?: Sweeper; lawOnly?: boolean } = {}) {
    this.problem = problem;
    this.sweeper = options.sweeper ?? localSweeper(problem.series);
    this.lawOnly = options.lawOnly ?? false;
  }

  /** Starts with an E-step, from `latents` or else from the causal filter. */
  async begin(model: Model, latents?: Latents): Promise<Run> {
    const first = latents ?? this.sweeper.allocate(model);
    if (!latents) await this.sweeper.seed(model, first);
    const run = await this.attempt({ model, latents: first, stepLength: 1 });
    // No later step is taken unless it is as good, so every run's objective is finite.
    requireFinite({ objective: run.objective }, 'fit');
    return this.accept(first, run);
  }

  /** An M-step and an E-step. Only a Newton step can lower the objective; it is then shortened. */
  async iterate(run: Run): Promise<Run> {
    const { model, statistics, latents } = run;
    const { prior, series } = this.problem;
    const dynamics = this.lawOnly ? model.dynamics : maximiseDynamics(model.dynamics, statistics, prior);
    const approximate = softmaxForm(model.law).path !== null;
    const slack = (approximate ? PATH_SLACK : ROUNDING) * binsOf(series);
    for (let length = run.stepLength; ; length = length > 0.02 ? length / 4 : 0) {
      const law = improveLaw(model.law, statistics, prior, length);
      const emissions = this.lawOnly
        ? model.emissions
        : improveEmissions(model.emissions, statistics.emissions, prior, layoutOf(model.D), length);
      const stepLength = Math.min(1, Math.max(0.02, 1.5 * length));
      const tried = await this.attempt({
        model: { ...model, law, dynamics, emissions },
        latents,
        stepLength,
      });
      if (tried.objective >= run.objective - slack) return this.accept(latents, tried);
      // With no Newton step at all, only rounding or the approximation is left to lower it.
      if (length === 0) return run;
    }
  }

  /** Iterates until an iteration gains less than `tolerance` nats a bin. */
  async advance(run: Run, maxIterations: number, tolerance = 0): Promise<Run> {
    for (let i = 0; i < maxIterations; i++) {
      const before = run.objective;
      run = await this.iterate(run);
      if (run.objective - before < tolerance * binsOf(this.problem.series)) break;
    }
    return run;
  }

  private async attempt(from: Omit<Run, 'statistics' | 'objective'>): Promise<Run> {
    const { model, latents } = from;
    const { prior } = this.problem;
    if (!this.lawOnly && this.spare?.centres.length !== latents.centres.length)
      this.spare = latents.moments.length > LARGEST_COPIED ? latents : this.sweeper.allocate(model);
    const statistics = await this.sweeper.sweep(model, latents, this.spare);
    const objective =
      statistics.bound[0] +
      dynamicsLogPrior(model.dynamics, prior) +
      lawLogPrior(model.law, prior) +
      emissionsLogPrior(model.emissions, prior);
    return { ...from, latents: this.spare ?? latents, statistics, objective };
  }

  private accept(previous: Latents, run: Run): Run {
    if (!this.lawOnly) this.spare = previous;
    return run;
  }
}

const SETTLING = { iterations: 20, tolerance: 5e-4 };

/** Begins a run on this thread, and takes it far enough to be compared with others. */
export async function settle(
  problem: Problem,
  { model, latents }: Pick<Run, 'model' | 'latents'>,
): Promise<Run> {
  const em = new Em(problem);
  return em.advance(await em.begin(model, latents), SETTLING.iterations, SETTLING.tolerance);
}
