// How wide a binned source's bins are, where they start, and what they hold.
import { greatest, median, roughly, shareOf, stepsOf } from '../../data/values.ts';
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { sizeOf } from '../containers/npy.ts';
import {
  columnOf,
  holdsNumbers,
  isColumn,
  isVector,
  rowMajor,
  type Variable,
} from '../containers/variables.ts';
import { isNamed, unitInName } from '../names.ts';
import type { Reading } from '../reading.ts';
import { isTimeAxis } from './axes.ts';
import { isDataHigh } from './binned.ts';
import type { Binned } from './spikes.ts';

export const BIN_WIDTH = /^(bin_?(size|width|length|duration|time)|bin|dt|time_?step|t_?bin|time_?bin)$/;
/** In seconds. */
const [NARROWEST, WIDEST, USUAL] = [0.0002, 1, 0.02];

export interface Survey {
  /** Whether every value is a whole number, 0 or more. */
  whole: boolean;
  /** The least value above 0, and the greatest. */
  least: number;
  most: number;
  total: number;
}

export function survey({ forEach }: Binned): Survey {
  const found = { whole: true, least: Infinity, most: 0, total: 0 };
  forEach((_trial, _unit, _bin, value) => {
    if (Number.isNaN(value)) return;
    if (value < 0 || !Number.isInteger(value)) found.whole = false;
    if (value > 0 && value < found.least) found.least = value;
    if (value > found.most) found.most = value;
    found.total += value;
  });
  return found;
}

/** The times of the first trial's bins, from an array of times beside the counts. */
function timeAxis(
  { lengths }: Binned,
  variables: Variable[],
): { source: Variable; times: number[]; shared: boolean } | undefined {
  const bins = greatest(lengths);
  const rows = sum(lengths);
  for (const source of variables.filter(holdsNumbers).filter(isTimeAxis)) {
    const { shape } = source.value;
    const data = (): number[] => [...rowMajor(source.value)];
    if (isVector(source.value) && [bins, bins + 1].includes(sizeOf(shape)))
      return { source, times: data(), shared: true };
    if (sizeOf(shape) !== rows) continue;
    const all = data();
    const step = isVector(source.value) || shape[1] === bins ? 1 : shape[1];
    const second = all[step === 1 ? lengths[0] : 1];
    return { source, times: range(lengths[0]).map((bin) => all[bin * step]), shared: second === all[0] };
  }
  return undefined;
}

/** @returns with the width, the seconds from a trial's zero to the start of its first bin */
export function settleBins(
  binned: Binned,
  { whole, most, total }: Survey,
  variables: Variable[],
  reading: Reading,
): { width: number; from: number } {
  const axis = timeAxis(binned, variables);
  const steps = stepsOf(axis?.times ?? []);
  const step = median(steps);
  const even = step > 0 && shareOf(steps, (other) => Math.abs(other / step - 1) < 0.01) > 0.95;
  const scalar = variables.find(
    ({ field, value }) =>
      isNamed(field, BIN_WIDTH) && isColumn(value) && new Set(Array.from(columnOf(value))).size === 1,
  );
  const source = scalar ?? (even ? axis?.source : undefined);
  const meanStep = sum(steps) / steps.length;
  const evenStep = Math.abs(meanStep / step - 1) < 0.01 ? meanStep : step;
  const stated = roughly(scalar ? Number(columnOf(scalar.value)[0]) : evenStep, source === scalar ? 7 : 6);
  const mean = total / binned.units / sum(binned.lengths);

  let evidence = {
    known: `The source does not say. A bin holds ${roughly(mean)} on average, and at most ${roughly(most)}.`,
    best: most <= 1 ? 0.001 : USUAL,
    settled: false,
  };
  if (source && stated > 0) {
    const unit = unitInName(source.field);
    // Steps of 1 may merely number the bins, and counts of 0.05 a second are no recording of neurons.
    const isLikely = (width: number): boolean =>
      width >= NARROWEST &&
      width <= WIDEST &&
      (!whole || ((width < 0.5 || mean / width > 0.1) && (width > 0.001 || mean / width < 300)));
    const meant = unit === 's' ? [stated] : unit === 'ms' ? [stated / 1000] : [stated, stated / 1000];
    const widths = unit ? meant : meant.filter(isLikely);
    const known = `${source.name} ${source === scalar ? 'is' : 'steps by'} ${stated}${widths.length === 1 ? `, which as ${widths[0] === stated ? 'seconds' : 'milliseconds'} is a likely width` : ', in a unit that is not clear'}.`;
    evidence = {
      known,
      best: widths.at(-1) ?? stated,
      settled: widths.length === 1 && (stated !== 1 || source === scalar || most <= 2 || unit !== undefined),
    };
  } else if (whole && most <= 1 && isDataHigh(binned.used[0], variables)) {
    evidence = {
      known: 'DataHigh keeps spike trains as 0 and 1 in bins of 1 ms.',
      best: 0.001,
      settled: true,
    };
  }
  const width = reading.decide('sourceBin', evidence);
  if (scalar) reading.inventory.use(scalar, 'other', "It gives the bins' width.");
  if (axis && even) reading.inventory.use(axis.source, 'time');
  if (!axis || !even || !(axis.shared || binned.continuous)) return { width, from: 0 };
  // Times at half a bin from whole ones, or named so, are centres.
  const first = axis.times[0] / evenStep;
  const centred = /cent/i.test(axis.source.field) || Math.abs(Math.abs(first % 1) - 0.5) < 0.01;
  reading.notes.push(`${axis.source.name} was read as the ${centred ? 'centre' : 'start'} of each bin.`);
  return { width, from: Number(((first - (centred ? 0.5 : 0)) * width).toFixed(6)) };
}

/** What to multiply the values by to get counts. null where they are not counts in either form. */
export function settleValues(
  binned: Binned,
  { whole, least }: Survey,
  width: number,
  reading: Reading,
): number | null {
  let rates = least * width > 0.99;
  if (rates) {
    binned.forEach((_trial, _unit, _bin, value) => {
      if (value < 0 || Math.abs(value * width - Math.round(value * width)) > 0.01) rates = false;
    });
  }
  if (!rates && !whole) return null;
  // Any whole number is a whole number of spikes a second, in bins of a second or more.
  const areRates = rates && !(whole && width >= 1);
  const values = reading.decide('values', {
    known: areRates
      ? `Every value is a multiple of ${roughly(1 / width)}, which is one spike a bin.`
      : 'Every value is a whole number.',
    options: [...(whole ? ['counts'] : []), ...(rates ? ['rates'] : [])],
    best: areRates ? 'rates' : 'counts',
  });
  return values === 'rates' ? width : 1;
}
