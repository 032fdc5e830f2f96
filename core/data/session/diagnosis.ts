// Spikes and trials that cannot be on one clock, as when milliseconds are read as seconds.
import type { Diagnosis } from '../source/summary.ts';
import { roughly, totalLength } from '../values.ts';
import { trialRestart } from './restart.ts';
import { type Session, spikeExtent } from './session.ts';

/** Fewer of the trials than this lie between the first spike and the last. */
const FEW_TRIALS = 0.05;
/** The trials take up less of the spikes' time than this, while units fire less than this many spikes a second. */
const [SLIVER, SLOW_RATE] = [0.005, 0.1];
const MIN_TRIALS = 5;

const seconds = (time: number): number => roughly(time, 4);

function likelyCause(ratio: number): string {
  const [long, factor] = ratio > 1 ? ['spike', ratio] : ['trial', 1 / ratio];
  const flag = ratio > 1 ? '--time-unit' : '--trial-time-unit';
  if (!(factor > 200 && factor < 5e6))
    return 'They may be on different clocks, or from different sessions: check the trials (--trials).';
  const unit = factor < 5000 ? 'milliseconds' : factor < 2e5 ? 'samples' : 'microseconds';
  return `The two differ about ${roughly(factor, 2)}-fold, as when the ${long} times are ${unit} read as seconds, or the others are seconds read as ${unit}. Check the time units (${flag} first).`;
}

export function diagnose({ spikes, signals, trials, clock }: Session): Diagnosis | null {
  const columns = [trials.start, ...trials.events.map(({ times }) => times)];
  const times = columns
    .map((column) => column.filter(Number.isFinite).sort())
    .find(({ length }) => length > 0);
  if (!times || clock === 'trials') return null;
  const restart = trialRestart(trials);
  if (restart) return { id: 'clock-restarts', message: restart };
  const [begin, end] = spikeExtent(signals ? [signals.times] : spikes);
  const [first, last] = [times[0], times[times.length - 1]];
  // A trial may start a little before the first spike.
  const lead = times.length > 1 ? Math.min((last - first) / (times.length - 1), end - begin) : end - begin;
  const among = times.filter((time) => time >= begin - lead && time <= end).length;
  const rate = totalLength(spikes) / spikes.length / (end - begin);
  const sliver =
    !signals && times.length >= MIN_TRIALS && last - first < SLIVER * (end - begin) && rate < SLOW_RATE;
  const dwarfed = times.length >= MIN_TRIALS && end - begin < SLIVER * (last - first);
  if (among >= FEW_TRIALS * times.length && !sliver && !dwarfed) return null;
  return {
    id: 'spikes-miss-trials',
    message: `The ${signals ? 'signals' : 'spikes'} miss the trials: they run from ${seconds(begin)} to ${seconds(end)} s, and the trials from ${seconds(first)} to ${seconds(last)} s. ${likelyCause((end - begin) / (last - first))}`,
  };
}
