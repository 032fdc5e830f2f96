// Counts in bins: a matrix, a tensor, or a cell or struct array with a matrix for each trial.
import { isCount, sampleOf } from '../../data/values.ts';
import { UserError } from '../../errors.ts';
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { sizeOf } from '../containers/npy.ts';
import {
  columnValue,
  forEachEntry,
  holdsNumbers,
  isAlone,
  isVector,
  type NumberValue,
  type Numeric,
  once,
  type Value,
  variable,
  type Variable,
} from '../containers/variables.ts';
import { isNamed, SPIKES } from '../names.ts';
import type { Reading } from '../reading.ts';
import { type Axis, type Clue, cluesInNames, isTimeAxis, settleAxes } from './axes.ts';
import { type Binned, type Candidate, SCORE } from './spikes.ts';

const COUNTS = /counts?$|raster|(^|_)(rates?|fr|frs|psths?|binned|neural|activity|sc)($|_)/;
const NOT_COUNTS = /wave|amp|template|lfp|pc_|feature|position|depth/;
/** A matrix this long and narrow has time on its long axis. */
const [LONG_BINS, LONG_RATIO] = [500, 10];

const isMatrix = (value: Value): value is NumberValue =>
  value.kind === 'numbers' && value.shape.length === 2 && sizeOf(value.shape) > 0;

/** DataHigh's struct array: `data` is [units, bins], in bins of 1 ms where it holds spike trains. */
export const isDataHigh = ({ group, field }: Variable, variables: Variable[]): boolean =>
  field === 'data' &&
  variables.some((other) => other.group === group && /^epoch(Starts|Colors)$/.test(other.field));

/** The axis whose slices differ most in their means, as units do more than trials or bins. */
function mostVariedAxis(value: NumberValue): number {
  const sums = [0, 1, 2].map((axis) => new Float64Array(value.shape[axis] ?? 1));
  forEachEntry(value, (i, j, k, entry) => {
    if (Number.isNaN(entry)) return;
    sums[0][i] += entry;
    sums[1][j] += entry;
    sums[2][k] += entry;
  });
  // Less the spread that Poisson counts have by chance.
  const spreads = sums.map((own) => own.length * own.reduce((total, sum) => total + sum * (sum - 1), 0));
  return spreads.indexOf(Math.max(...spreads));
}

/** @param entries visits the values that are not 0, by their indices in the source's own order */
function binned(order: Axis[], shape: number[], source: Variable, entries: Binned['forEach']): Binned {
  // A matrix's third index is always 0, and stands for its one trial.
  const [t, u, b] = (['trials', 'units', 'bins'] as const).map((axis) =>
    order.includes(axis) ? order.indexOf(axis) : 2,
  );
  const at = new Int32Array(3);
  return {
    kind: 'binned',
    used: [source],
    units: shape[u],
    lengths: new Array<number>(shape[t] ?? 1).fill(shape[b]),
    continuous: shape.length === 2,
    forEach: (visit) =>
      entries((i, j, k, value) => {
        at[0] = i;
        at[1] = j;
        at[2] = k;
        visit(at[t], at[u], at[b], value);
      }),
  };
}

/** A matrix's trials, laid end to end with their `lengths` beside it. */
function cutByLengths(whole: Binned, others: Variable[], reading: Reading): Binned {
  const found = others
    .filter(holdsNumbers)
    .find(({ field, value }) => isNamed(field, /^(trial_?)?lengths$/) && isVector(value));
  if (!found) return whole;
  const lengths = [...found.value.stored()];
  if (
    !lengths.every((length) => Number.isInteger(length) && length > 0) ||
    sum(lengths) !== whole.lengths[0]
  ) {
    throw new UserError(
      `${found.name} must be whole numbers of bins that add up to ${whole.lengths[0]}. Mend it, or leave it out.`,
    );
  }
  reading.inventory.use(found, 'other', "It gives the trials' lengths.");
  const trials = lengths.flatMap((length, trial) => new Array<number>(length).fill(trial));
  const bins = lengths.flatMap(range);
  const forEach: Binned['forEach'] = (visit) =>
    whole.forEach((_, unit, row, value) => visit(trials[row], unit, bins[row], value));
  return { ...whole, beside: [found], lengths, continuous: false, forEach };
}

function readArray(source: Numeric, variables: Variable[], reading: Reading): Binned {
  const { name, value } = source;
  const { shape } = value;
  const others = variables.filter((other) => other !== source);
  const [long, short] = [Math.max(...shape), Math.min(...shape)];
  const last: Clue[] = [];
  if (shape.length === 2 && long >= LONG_BINS && long >= LONG_RATIO * short) {
    last.push({
      fits: (order) => shape[order.indexOf('bins')] === long,
      says: 'only time is that much longer than the other axis',
    });
  }
  const axes: Axis[] = shape.length === 2 ? ['bins', 'units'] : ['trials', 'units', 'bins'];
  const varied = once(() => mostVariedAxis(value));
  const order = settleAxes(
    reading,
    { name, shape, axes, others },
    { last, prefer: (option) => option[varied()] === 'units' },
  );
  const whole = binned(order, shape, source, (visit) => forEachEntry(value, visit));
  return whole.continuous ? cutByLengths(whole, others, reading) : whole;
}

function readCell(
  source: Variable,
  items: Value[],
  variables: Variable[],
  reading: Reading,
  settled?: Axis[],
): Binned & { order: Axis[] } {
  const matrices = items.filter(isMatrix);
  const shape = [items.length, ...matrices[0].shape];
  const varies = [1, 2].filter((axis) => matrices.some((matrix) => matrix.shape[axis - 1] !== shape[axis]));
  if (varies.length > 1) {
    throw new UserError(
      `The matrices in ${source.name} differ in both their sizes. Every trial must have the same units.`,
    );
  }
  const own = cluesInNames(source);
  const others = variables.filter((other) => other !== source);
  if (isDataHigh(source, variables))
    own.push({ fits: (order) => String(order) === 'trials,units,bins', says: "it is in DataHigh's layout" });
  const guide = others.find(({ name }) => name === source.name.replace(/spikes$/, 'unit_guide'))?.value;
  if (guide?.kind === 'cell') {
    own.push({
      fits: (order) => shape[order.indexOf('units')] === guide.items[0].shape[0],
      says: 'its unit guide counts the units',
    });
  }
  const allowed = (order: Axis[]): boolean =>
    order[0] !== 'bins' && varies.every((axis) => order[0] === 'trials' && order[axis] === 'bins');
  if (varies.length > 0) own.push({ fits: allowed, says: 'only the bins can differ in number' });
  const order =
    settled ??
    settleAxes(
      reading,
      { name: source.name, shape, axes: ['trials', 'units', 'bins'], others },
      { own, allowed },
    );
  const found = binned(order, shape, source, (visit) =>
    items.forEach(
      (item, index) => isMatrix(item) && forEachEntry(item, (j, k, _, value) => visit(index, j, k, value)),
    ),
  );
  if (order[0] === 'trials')
    found.lengths = items.map((item) => (isMatrix(item) ? item.shape[order.indexOf('bins') - 1] : 0));
  return { ...found, order };
}

/** TrialData keeps each area's counts in a field of its own, as `M1_spikes`. */
function readAreas(fields: Variable[], variables: Variable[], reading: Reading): Binned {
  const parts: ReturnType<typeof readCell>[] = [];
  for (const field of fields) {
    if (field.value.kind === 'cell')
      parts.push(readCell(field, field.value.items, variables, reading, parts[0]?.order));
  }
  if (parts.some(({ lengths }) => String(lengths) !== String(parts[0].lengths))) {
    throw new UserError(
      `The fields ${fields.map(({ name }) => name).join(' and ')} differ in their bins. Choose one with --spikes.`,
    );
  }
  const areas = parts.flatMap(({ units }, part) =>
    new Array<string>(units).fill(fields[part].field.replace(/_spikes$/, '')),
  );
  const forEach: Binned['forEach'] = (visit) =>
    parts.reduce((first, part) => {
      part.forEach((trial, unit, bin, value) => visit(trial, first + unit, bin, value));
      return first + part.units;
    }, 0);
  return {
    ...parts[0],
    used: fields,
    units: areas.length,
    unitColumns: [variable(`${fields[0].group}.*_spikes`, 'area', columnValue(areas))],
    forEach,
  };
}

function scoreOf(source: Variable, sample: NumberValue, variables: Variable[], thorough: boolean): number {
  if (isNamed(source.field, NOT_COUNTS) || isTimeAxis(source)) return SCORE.onRequest;
  if (isNamed(source.field, SPIKES)) return SCORE.namedCounts + 0.5;
  if (isNamed(source.field, COUNTS) || isDataHigh(source, variables)) return SCORE.namedCounts;
  if (!thorough) return SCORE.onRequest;
  const values = sampleOf(sample.sparse?.values ?? sample.stored());
  if (values.every(isCount)) return SCORE.byForm;
  return sample.shape.length === 3 || isAlone(variables) ? SCORE.possible : SCORE.onRequest;
}

/** @param thorough whether to look into arrays whose names say nothing, which means reading them all */
export function binnedCandidates(variables: Variable[], thorough: boolean): Candidate[] {
  const cells: Variable[] = [];
  const single = variables.flatMap((source): Candidate[] => {
    const { name, value } = source;
    if (holdsNumbers(source) && !isVector(value) && value.shape.length <= 3 && sizeOf(value.shape) > 0) {
      const score = scoreOf(source, source.value, variables, thorough);
      return [{ name, score, read: (reading) => readArray(source, variables, reading) }];
    }
    const items = value.kind === 'cell' && isVector(value) ? value.items : [];
    const sample = items.filter(isMatrix).find((item) => !isVector(item));
    if (!sample || !items.every((item) => isMatrix(item) || sizeOf(item.shape) === 0)) return [];
    cells.push(source);
    const score = scoreOf(source, sample, variables, thorough);
    return [{ name, score, read: (reading) => readCell(source, items, variables, reading) }];
  });
  const areas = cells.filter(
    ({ field, group }) =>
      /._spikes$/.test(field) &&
      variables.some((other) => other.group === group && other.field === 'bin_size'),
  );
  if (areas.length === 0 || areas.some(({ group }) => group !== areas[0].group)) return single;
  const read = (reading: Reading): Binned => readAreas(areas, variables, reading);
  return [{ name: `${areas[0].group}.*_spikes`, score: SCORE.namedCounts + 0.75, read }, ...single];
}
