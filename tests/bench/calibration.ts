// How often each test rejects at 0.05, on simulations with a known answer.
//   npm run bench -- calibration [RUNS] [PATTERN] [FIRST_SEED]
import { repeatP, type RepeatScenario } from '../unit/analysis/repeats.ts';
import { chainTrend, countTrend, edgeDip, hump, rejectionRate, switchP } from '../unit/analysis/scenarios.ts';
import type { CountScenario, Scenario } from '../unit/analysis/scenarios.ts';

const switches = (scenario: Scenario) => (seed: number) => switchP(scenario, seed);
const repeats = (scenario: RepeatScenario) => (seed: number) => repeatP(scenario, seed);
const counts = (scenario: CountScenario) => (seed: number) => countTrend(scenario, seed)?.p;
const chain = (scenario: Scenario) => (seed: number) => chainTrend(scenario, seed)?.p;

const moving: Scenario = { event: (normal) => 25 + 6 * normal };
const atEdge: Scenario = { bins: 20, event: () => 0 };
const hard: Scenario = { unequal: true, rho: 0.5 };
const drift: Scenario = { trials: 600, gain: ({ bin, length }) => 0.6 + (0.8 * bin) / length };
const planted = { share: 0.25, lag: 4, jitter: 1 };
const licks: RepeatScenario = { every: 400, burst: { count: 15, gap: 7 } };

/** A case for each size of session. */
const atEachSize = (name: string, at: (trials: number) => (seed: number) => number | undefined) =>
  Object.fromEntries([25, 50, 90, 200, 600].map((trials) => [`${name}, ${trials} trials`, at(trials)]));
const countsAtEachSize = (name: string, scenario: CountScenario) =>
  atEachSize(name, (trials) => counts({ ...scenario, trials }));

const CASES = {
  'null: moving event': switches(moving),
  'null: moving event, unequal, autocorrelated': switches({ ...moving, ...hard }),
  'null: moving event, 30 trials, unequal, autocorrelated': switches({ ...moving, ...hard, trials: 30 }),
  'null: event near the end of unequal trials': switches({ ...hard, event: (_, length) => length - 5 }),
  'null: moving event, switches locked to the window': switches({
    ...moving,
    gain: ({ bin }) => (Math.abs(bin - 27) <= 1 ? 6 : 1),
  }),
  'null: fixed event': switches({}),
  'null: fixed event, unequal, autocorrelated': switches({ ...hard, event: () => 30 }),
  'null: fixed event at the edge of 20 bins': switches(atEdge),
  'null: fixed event at the edge, unequal, autocorrelated': switches({ ...atEdge, ...hard }),
  'null: fixed event at the edge, drifting rate, 600 trials': switches({ ...atEdge, ...drift }),
  'null: fixed event, arching rate, 600 trials': switches({
    trials: 600,
    event: () => 30,
    gain: ({ bin, length }) => 0.7 + 0.5 * Math.sin((Math.PI * bin) / length),
  }),
  'null: fixed event at the edge, outermost steps 30% high, 600 trials': switches({
    ...atEdge,
    trials: 600,
    gain: ({ bin, length }) => (bin <= 2 || bin === length - 1 ? 1.3 : 1),
  }),
  'null: fixed event at the edge, few switches near both ends, 600 trials': switches({
    ...atEdge,
    trials: 600,
    gain: edgeDip,
  }),
  'null: fixed event at the edge, few switches near both ends': switches({ ...atEdge, gain: edgeDip }),
  'effect: moving event, unequal, autocorrelated': switches({ ...moving, ...hard, planted }),
  'effect: fixed event, unequal, autocorrelated': switches({ ...hard, planted }),
  'effect: fixed event at the edge of 20 bins': switches({ ...atEdge, planted }),
  'effect: fixed event at the edge, on the first usable step': switches({
    ...atEdge,
    planted: { share: 0.15, lag: 2 },
  }),
  'null: repeats at random': repeats({}),
  'null: repeats, 10 in all': repeats({ every: 3000, spread: 1 }),
  'null: repeats in bursts': repeats(licks),
  'null: repeats in bursts, switches spread out': repeats({ ...licks, spread: 3 }),
  'null: repeats in tight bursts, switches spread out': repeats({ burst: { count: 10, gap: 1 }, spread: 3 }),
  'null: repeats every second': repeats({ every: 50, periodic: true }),
  'null: repeats every second, stays of about a second': repeats({
    every: 50,
    periodic: true,
    stay: 50,
    spread: 1,
  }),
  'null: repeats every second for a minute, stays of about a second': repeats({
    bins: 3000,
    every: 50,
    periodic: true,
    stay: 50,
    spread: 1,
  }),
  'null: repeats at 7 Hz, switches spread out': repeats({ every: 7, periodic: true, spread: 1 }),
  'null: repeats and switches, both in cycles of 2 minutes': repeats({ every: 25, slow: { period: 6000 } }),
  'null: repeats and switches, both in steps of 30 s': repeats({
    every: 25,
    slow: { period: 3000, square: true },
  }),
  'null: repeats and switches, both in cycles of 20 s': repeats({ every: 25, slow: { period: 1000 } }),
  'null: repeats and switches, both in cycles of 10 s': repeats({ every: 25, slow: { period: 500 } }),
  'null: repeats and switches, both in cycles of 4 s': repeats({ every: 25, slow: { period: 200 } }),
  'null: repeats and switches, both in cycles of 3 s': repeats({ every: 25, slow: { period: 150 } }),
  'null: repeats in bursts and switches, both in cycles of 1 minute': repeats({
    ...licks,
    slow: { period: 3000 },
    spread: 2,
  }),
  'effect: repeats at random': repeats({ planted: { ...planted, share: 0.15 } }),
  'effect: repeats, 20 in all': repeats({ every: 1500, planted: { ...planted, share: 0.5 }, spread: 1 }),
  'effect: repeats in bursts': repeats({ ...licks, planted: { ...planted, share: 0.05 } }),
  'effect: repeats every second': repeats({ every: 50, periodic: true, planted: { ...planted, share: 0.1 } }),
  'effect: repeats at random, loosely': repeats({ planted: { share: 0.5, lag: 4, jitter: 5 } }),
  ...countsAtEachSize('null: counts, independent', {}),
  ...countsAtEachSize('null: counts, nearly all 1', { mean: -1 }),
  ...countsAtEachSize('null: counts, mostly 1, with bursts', { mean: 0.5, rho: 0.95 }),
  ...countsAtEachSize('null: counts, alternating', { rho: -0.4 }),
  ...countsAtEachSize('null: counts, autocorrelated', { rho: 0.5 }),
  ...countsAtEachSize('null: counts, AR(1) of 0.8 under 35% noise', { rho: 0.8, white: 0.35 }),
  ...countsAtEachSize('null: counts, AR(1) of 0.9 under 60% noise', { rho: 0.9, white: 0.6 }),
  ...countsAtEachSize('null: counts, AR(1) of 0.95 under 75% noise', { rho: 0.95, white: 0.75 }),
  ...countsAtEachSize('null: counts, AR(1) of 0.95', { rho: 0.95 }),
  ...countsAtEachSize('null: counts, long memory of d = 0.3', { d: 0.3 }),
  ...countsAtEachSize('null: counts, long memory of d = 0.45', { d: 0.45 }),
  ...atEachSize('null: counts of a chain, unequal, autocorrelated', (trials) => chain({ ...hard, trials })),
  ...atEachSize('null: counts of a chain, unequal, AR(1) of 0.9', (trials) =>
    chain({ unequal: true, rho: 0.9, trials }),
  ),
  ...countsAtEachSize('effect: counts, 1.5 more in mid-session', { added: hump(1.5) }),
  ...countsAtEachSize('effect: counts, 2.5 more in mid-session', { added: hump(2.5) }),
  ...countsAtEachSize('effect: counts, 2.5 more in mid-session, autocorrelated', {
    added: hump(2.5),
    rho: 0.5,
  }),
  ...countsAtEachSize('effect: counts, a steady rise of 2', { added: (at) => 2 * at }),
  ...countsAtEachSize('effect: counts, 2 more in the last third', { added: (at) => (at > 2 / 3 ? 2 : 0) }),
  ...countsAtEachSize('effect: counts, 3 more from 30% to 55% of the session', {
    added: (at) => (at > 0.3 && at < 0.55 ? 3 : 0),
  }),
  ...countsAtEachSize('effect: counts, a drift: AR(1) of 0.99 under 50% noise', { rho: 0.99, white: 0.5 }),
  'uncorrected p: counts, autocorrelated': (seed: number) => countTrend({ rho: 0.5 }, seed)?.pUncorrected,
};

const [runs = '1000', pattern = '', first = '0'] = process.argv.slice(2);
for (const [name, p] of Object.entries(CASES)) {
  if (!new RegExp(pattern).test(name)) continue;
  const rate = rejectionRate(Number(runs), (run) => p(Number(first) + run));
  console.log(`${(100 * rate).toFixed(1).padStart(5)}%  ${name}`);
}
