// Sampling from a fitted model, kept within its reach, with the sentences that say where that mattered.
import { UserError } from '../../errors.ts';
import type { Random } from '../../numerics/random.ts';
import type { Model } from '../model.ts';
import { CEILING, type Reach, runsAwayAt } from './reach.ts';
import type { LatentPath } from './sample.ts';
import { sampleObservations, type Sieve } from './trials.ts';

/** Paths may run away as often as paths are wanted, and this many times more. */
const SPARE_DRAWS = 10;
const RUNS_AWAY = 'left the range of the fitted latents by more than its width';

export class WithinReach implements Sieve {
  private readonly model: Model;
  private readonly reach: Reach;
  private readonly wanted: number;
  /** The bin at which each rejected path ran away. */
  private readonly escapes: number[] = [];
  private kept = 0;
  private rates = 0;
  private capped = 0;

  /** @param wanted how many paths will be asked for */
  constructor(model: Model, reach: Reach, wanted: number) {
    this.model = model;
    this.reach = reach;
    this.wanted = wanted;
  }

  /**
   * The first path that does not run away.
   * @throws UserError where most do
   */
  path(draw: () => LatentPath): LatentPath {
    const { escapes } = this;
    while (escapes.length <= this.wanted + SPARE_DRAWS) {
      const path = draw();
      const bin = runsAwayAt(path.x, this.reach.bounds);
      if (bin === null) {
        this.kept++;
        return path;
      }
      escapes.push(bin);
    }
    const earliest = escapes.reduce((a, b) => Math.min(a, b));
    throw new UserError(
      `The model runs away: ${this.tally()} ${RUNS_AWAY}, the earliest at step ${earliest}. Ask for fewer bins, or fit fewer states or latents.`,
    );
  }

  observations(x: Float64Array, random: Random): Float64Array {
    const held = (rate: number, n: number): number => {
      this.rates++;
      if (rate <= this.reach.ceilings[n]) return rate;
      this.capped++;
      return this.reach.ceilings[n];
    };
    return sampleObservations(this.model, x, random, { held });
  }

  warnings(): string[] {
    return [
      this.escapes.length > 0 &&
        `The model can run away: ${this.tally()} ${RUNS_AWAY}, and were drawn again. The result is of those that stayed.`,
      this.capped > 0 &&
        `The model's rates can run away: ${this.capped} of ${this.rates} were held to their unit's ceiling, which is ${CEILING.times} times its highest fitted rate and at least ${CEILING.least} spikes a bin.`,
    ].filter((text) => text !== false);
  }

  private tally(): string {
    return `${this.escapes.length} of ${this.escapes.length + this.kept} sampled paths`;
  }
}
