// Simulated continuous recordings with an event that repeats, for the tests and for the calibration benchmark.
import { switchesAroundRepeats } from '../../../core/analysis/events/switch-events.ts';
import { type Random, seededRandom } from '../../../core/numerics/random.ts';
import { timelineOf } from './scenarios.ts';

export interface RepeatScenario {
  /** Of 20 ms; ten minutes by default. */
  bins?: number;
  /** In bins, the mean time between events, or between their bursts. */
  every?: number;
  /** Events come at exactly that interval. */
  periodic?: boolean;
  /** Each is the first of so many, `gap` bins apart. */
  burst?: { count: number; gap: number };
  /** The rates of switching and of events rise and fall together, sevenfold, with this period in bins. */
  slow?: { period: number; square?: boolean };
  /** Stays last about so many bins, give or take a fifth. Otherwise a switch comes in 2% of bins. */
  stay?: number;
  /** Each switch is spread over its neighbours with this SD in bins, as in a posterior. */
  spread?: number;
  /** After this share of events comes a switch, by `lag` bins with an SD of `jitter`. */
  planted?: { share: number; lag: number; jitter: number };
}

function gainOf({ slow }: RepeatScenario, random: Random): (bin: number) => number {
  const phase = 2 * Math.PI * random.uniform();
  const wave = (bin: number): number => Math.sin(phase + (2 * Math.PI * bin) / (slow?.period ?? 1));
  return (bin) => (slow ? 1 + 0.75 * (slow.square ? Math.sign(wave(bin)) : wave(bin)) : 1);
}

function simulateRepeats(scenario: RepeatScenario, seed: number) {
  const {
    bins = 30_000,
    every = 150,
    periodic,
    burst = { count: 1, gap: 0 },
    stay,
    spread = 0,
    planted,
  } = scenario;
  const random = seededRandom(seed, 5);
  const gain = gainOf(scenario, random);
  const events: number[] = [];
  const switches = new Float64Array(bins);
  const weights = Array.from({ length: 6 * spread + 1 }, (_, k) =>
    Math.exp(-0.5 * ((k - 3 * spread) / (spread || 1)) ** 2),
  );
  const total = weights.reduce((sum, weight) => sum + weight);
  const addSwitch = (bin: number): void =>
    weights.forEach((weight, k) => (switches[bin + k - 3 * spread] += weight / total));
  for (let bin = 0, next = 0; bin < bins; bin++) {
    if (stay ? bin >= next : random.uniform() < 0.02 * gain(bin)) {
      addSwitch(bin);
      next = bin + (stay ?? 0) * (1 + 0.2 * random.normal());
    }
    if (periodic ? bin % every === 0 : random.uniform() < gain(bin) / every)
      for (let k = 0; k < burst.count; k++) events.push(bin + k * burst.gap);
  }
  for (const bin of events) {
    if (planted && random.uniform() < planted.share)
      addSwitch(Math.round(bin + planted.lag + planted.jitter * random.normal()));
  }
  const event = { name: 'lick', bins: Float64Array.from(events).sort() };
  return { timeline: timelineOf([bins]), event, switches: switches.map((value) => Math.min(value, 1)) };
}

export function repeatP(scenario: RepeatScenario, seed: number) {
  const { timeline, event, switches } = simulateRepeats(scenario, seed);
  return switchesAroundRepeats(timeline, event, switches, seededRandom(seed)).test?.p;
}
