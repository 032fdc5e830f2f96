// Counts in a long table, with a row for each unit, bin and perhaps trial.
import { UserError } from '../../errors.ts';
import { checkArraySize } from '../disk/files.ts';
import { stepsOf } from '../samples.ts';
import { numbersOf } from '../containers/table.ts';
import { columnOf, numberValue, type Variable } from '../containers/variables.ts';
import { type Coded, encode } from './labels.ts';
import type { Binned } from './spikes.ts';

/** A table that lists zeros lists all that was recorded. In one that does not, an absent row is a count of 0. */
export function readTidyCounts(
  times: Variable,
  counts: Variable,
  units: Coded,
  trials: Coded | undefined,
): Omit<Binned, 'used'> {
  const bins = encode(columnOf(times.value), times.name);
  const axis = Float64Array.from(numbersOf(bins.labels, times.name));
  const steps = stepsOf([...axis]);
  if (steps.length === 0 || steps.some((step) => Math.abs(step / steps[0] - 1) > 0.01)) {
    throw new UserError(
      `With ${counts.name}, a row is a bin, but ${times.name} does not step evenly. Save one spike a row, or the same bins for every trial.`,
    );
  }
  const values = numbersOf(columnOf(counts.value), counts.name);
  const [trialCount, unitCount] = [trials?.labels.length ?? 1, units.labels.length];
  checkArraySize(8 * trialCount * unitCount * axis.length, counts.name);
  const cells = new Float64Array(trialCount * unitCount * axis.length).fill(NaN);
  let absent = 0;
  for (let row = 0; row < values.length; row++) {
    const trial = trials ? trials.codes[row] : 0;
    if (trial < 0 || units.codes[row] < 0 || bins.codes[row] < 0) continue;
    const at = (trial * unitCount + units.codes[row]) * axis.length + bins.codes[row];
    if (!Number.isNaN(cells[at])) {
      throw new UserError(
        `${counts.name} has two rows for unit ${units.labels[units.codes[row]]} at ${axis[bins.codes[row]]}. Add a column "trial" that tells them apart.`,
      );
    }
    cells[at] = values[row];
    if (!(values[row] > 0)) absent = NaN;
  }
  return {
    kind: 'binned',
    units: unitCount,
    lengths: new Array<number>(trialCount).fill(axis.length),
    continuous: !trials,
    timeAxis: { ...times, value: numberValue(axis) },
    forEach(visit) {
      for (let trial = 0, at = 0; trial < trialCount; trial++) {
        for (let unit = 0; unit < unitCount; unit++) {
          for (let bin = 0; bin < axis.length; bin++, at++) {
            const value = Number.isNaN(cells[at]) ? absent : cells[at];
            if (value !== 0) visit(trial, unit, bin, value);
          }
        }
      }
    },
  };
}
