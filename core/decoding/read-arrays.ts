// Spikes and kinematics that a file holds as arrays with a row for each bin. They are taken as they are.
import { basename } from 'node:path';
import { circleOf } from '../data/binning/angles.ts';
import type { ImportChoices } from '../data/source/guesses.ts';
import { sideBySide } from '../data/values.ts';
import { UserError } from '../errors.ts';
import { MAX_COLUMNS } from '../io/behaviour.ts';
import { sizeOf, toRowMajor } from '../io/containers/npy.ts';
import { namedArrays } from '../io/containers/npz.ts';
import { holdsNumbers, isVector, type Numeric, rowMajor, type Variable } from '../io/containers/variables.ts';
import { stemOf } from '../io/disk/files.ts';
import { invalid, readTimeline, SIMULATED_ARRAY } from '../io/layouts/arrays.ts';
import { isTimeAxis } from '../io/layouts/axes.ts';
import { findCandidates } from '../io/layouts/find-spikes.ts';
import { SCORE } from '../io/layouts/spikes.ts';
import { isNamed, SPIKES, TRIAL_ID } from '../io/names.ts';
import { range } from '../numerics/matrices.ts';
import { pickKinematics } from './kinematics.ts';
import type { Recording } from './movement.ts';

const shapeText = ({ name, value }: Variable): string => `"${name}" [${value.shape.join(', ')}]`;

/** The array that is named, or the one that is likeliest to hold counts. Spike times are no such array. */
function findCounts(variables: Variable[], tables: Numeric[], name?: string): Numeric | undefined {
  const named = findCandidates(variables, false).filter(({ score }) => score >= SCORE.namedCounts);
  const candidates = (named.length > 0 ? named : findCandidates(variables, true)).sort(
    (a, b) => b.score - a.score,
  );
  const [best, next] = candidates.filter((candidate) => name === undefined || candidate.name === name);
  const likely = best && best.score >= SCORE.byForm && best.score !== next?.score;
  if (best?.score >= SCORE.namedSamples || !(likely || name)) return undefined;
  return tables.find((table) => table.name === (name ?? best.name) && !isVector(table.value));
}

/** Whether it has a row, or a column, for each of so many bins, and few enough of the other. */
const fits = ({ value: { shape } }: Numeric, bins: number): boolean =>
  shape.includes(bins) && sizeOf(shape) / bins <= MAX_COLUMNS;

/** [bins, the other axis] */
function byBins(table: Numeric, bins: number, file: string): Float64Array {
  const { shape } = table.value;
  const stored = rowMajor(table.value);
  const values = new Float64Array(shape[0] === bins ? stored : toRowMajor(stored, [bins, shape[0]]));
  if (values.includes(Infinity) || values.includes(-Infinity)) {
    throw new UserError(`"${table.name}" in ${file} holds an infinite value. Use NaN for a missing value.`);
  }
  return values;
}

/**
 * @returns null where the file does not hold its spikes in such an array; the error to give, should it be no session
 * either, where no kinematics go with them
 */
export function readArrays(
  path: string,
  variables: Variable[],
  names: string[] | null,
  choices: ImportChoices,
): Recording | UserError | null {
  const file = basename(path);
  const npz = namedArrays(variables, file);
  const tables = variables
    .filter(holdsNumbers)
    .filter(({ value }) => value.shape.length <= 2 && sizeOf(value.shape) > 1);
  const spikes =
    (names && tables.find(({ name }) => name === choices.spikes)) ??
    findCounts(variables, tables, choices.spikes);
  if (!spikes) return null;
  const others = tables.filter((table) => table !== spikes);
  const named = names?.flatMap((name) => others.filter((table) => table.name === name));
  if (names && named?.length !== names.length) {
    const absent = names.find((name) => !others.some((table) => table.name === name));
    return new UserError(
      `${file} has no array "${absent}" of kinematics. Beside the spikes it holds: ${others.map(shapeText).join(', ') || 'none'}.`,
    );
  }
  const possible = others.filter((table) => !isTimeAxis(table) && !isNamed(table.field, SPIKES, TRIAL_ID));
  const { shape } = spikes.value;
  const longest = Math.max(...shape);
  const isLongAxis = (size: number): boolean =>
    size > 1 && (named ?? []).every((table) => fits(table, size) && Math.max(...table.value.shape) === size);
  // Unless the arrays are named, what matches only the shorter axis describes the units.
  const isShared = (size: number): boolean =>
    possible.some((table) => fits(table, size) && (size === longest || !isVector(table.value)));
  const bins = named ? shape.find(isLongAxis) : [longest, shape[0]].find(isShared);
  if (bins === undefined) {
    const held = (named ?? possible).map(shapeText).join(', ');
    return new UserError(
      held
        ? `In ${file}, the lengths of the spikes ${shapeText(spikes)} and of ${held} do not match. The kinematics need one row for each bin of the spikes, and at most ${MAX_COLUMNS} columns. Cut them to the same bins, or save their timestamps with spike times.`
        : `${file} holds no kinematics beside the spikes ${shapeText(spikes)}. Save them as [bins, dimensions].`,
    );
  }
  const fitting = possible.filter((table) => fits(table, bins));
  const chosen = named ?? pickKinematics(fitting, null, file);

  const notes: string[] = [];
  const timed = npz.names.filter((name) => /^(lengths|bin_seconds)$/.test(name));
  const timeline = readTimeline({ ...npz, names: timed }, spikes.name, bins, notes);
  const ids = others.find(
    (table) => isNamed(table.field, TRIAL_ID) && isVector(table.value) && fits(table, bins),
  );
  let { offsets } = timeline;
  if (ids && offsets.length === 2) {
    const id = ids.value.stored();
    offsets = Int32Array.from([...range(bins).filter((row) => !Object.is(id[row], id[row - 1])), bins]);
    notes.push(`A trial begins wherever "${ids.name}" changes.`);
  }
  const binSeconds = choices.sourceBin ?? timeline.binSeconds;
  const counts = byBins(spikes, bins, file);
  if (counts.every(Number.isNaN))
    throw invalid(npz, spikes.name, 'holds nothing but NaN. Check how it was made.');
  const parts = chosen.map((table) => byBins(table, bins, file));
  const columns = chosen.flatMap(({ name }, i) =>
    range(parts[i].length / bins).map((column, _, all) => ({
      name: all.length > 1 ? `${name} ${column + 1}` : name,
      unit: null,
    })),
  );
  const times = new Float64Array(bins).map((_, row) =>
    binSeconds === null ? row : (row + 0.5) * binSeconds,
  );
  const [N, kinematics] = [counts.length / bins, sideBySide(parts, bins)];
  return {
    fromSession: false,
    name: stemOf(path),
    simulated: npz.names.includes(SIMULATED_ARRAY),
    binSeconds,
    kinematics: chosen.map(({ name }) => name),
    columns,
    circles: columns.map((column, index) => circleOf(kinematics, columns.length, index, column)),
    units: range(N).map((unit) => String(unit + 1)),
    block: { N, D: columns.length, counts, kinematics, offsets, times },
    trials: offsets,
    notes,
  };
}
