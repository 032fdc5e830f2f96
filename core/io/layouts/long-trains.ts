// Spikes listed one by one with their unit and trial, split into a train for each pair of the two.
import { UserError } from '../../errors.ts';
import type { Reading } from '../reading.ts';
import { groupSpikes } from '../units/spike-trains.ts';
import type { Coded } from './labels.ts';

const MAX_TRIAL_TRAINS = 4_000_000;

export function noteSkipped(spikes: number, { notes }: Reading): void {
  if (spikes > 0) notes.push(`Spikes with no time, unit or trial were left out: ${spikes}.`);
}

/**
 * A negative id is no unit. With no `trials`, each unit has one train.
 * @param name how messages call the times
 * @returns [units][trials] times, rising
 */
export function splitByUnitAndTrial(
  times: ArrayLike<number>,
  units: Omit<Coded, 'firsts'>,
  trials: Omit<Coded, 'firsts'> | undefined,
  name: string,
  reading: Reading,
): Float64Array[][] {
  const unsorted = units.labels.map((label) => typeof label === 'number' && label < 0);
  const trialCount = trials?.labels.length ?? 1;
  if (units.labels.length * trialCount > MAX_TRIAL_TRAINS) {
    throw new UserError(
      `${name} has over ${MAX_TRIAL_TRAINS} pairs of a unit and a trial, which is the limit. Save times on the session's clock, with no trial column.`,
    );
  }
  const codes = units.codes.map((unit, row) => {
    const own = trials ? trials.codes[row] : 0;
    return unit < 0 || unsorted[unit] || own < 0 ? -1 : unit * trialCount + own;
  });
  reading.progress(0.7);
  const grouped = groupSpikes(times, codes, name, MAX_TRIAL_TRAINS);
  noteSkipped(grouped.skipped, reading);
  const none: Float64Array = new Float64Array(0);
  const trains = units.labels.map(() => new Array<Float64Array>(trialCount).fill(none));
  grouped.ids.forEach(
    (code, index) => (trains[Math.floor(code / trialCount)][code % trialCount] = grouped.trains[index]),
  );
  return trains;
}
