// Spike times kept unit by unit, and perhaps trial by trial: cells, padded matrices, or one variable a unit.
import { evenlyOf, greatest, median, rises, sampleOf, shareOf } from '../../data/values.ts';
import { groupBy } from '../../numerics/lists.ts';
import { range } from '../../numerics/matrices.ts';
import { statedUnit } from '../clock.ts';
import { sizeOf } from '../containers/npy.ts';
import {
  type CellValue,
  EMPTY,
  isAlone,
  isVector,
  numberValue,
  type NumberValue,
  type Value,
  type Variable,
} from '../containers/variables.ts';
import { isNamed, SPIKES, TIME, TRIALS, unitInName, UNITS } from '../names.ts';
import type { Reading } from '../reading.ts';
import { checkUnitCount, cleanTrains } from '../units/spike-trains.ts';
import { type Axis, type Clue, cluesInNames, settleAxes } from './axes.ts';
import { type Candidate, SCORE, type Spikes, SPIKES_IN_A_TRIAL } from './spikes.ts';

const isEmpty = (value: Value): boolean => sizeOf(value.shape) === 0;
const isTimes = (value: Value): boolean => isEmpty(value) || (value.kind === 'numbers' && isVector(value));

/**
 * Each value's times in rising order, as a copy, so that no two units share memory.
 * @param name how messages call them
 */
export function trainsOf(values: Value[], name: string): Float64Array[] {
  const trains = values.map((value) => new Float64Array(value.kind === 'numbers' ? value.stored() : []));
  return cleanTrains(trains, name);
}

/** Whether nearly all of these rise, as times do and counts do not. */
export function areTimes(values: Value[]): boolean {
  const long = values.filter(
    (value): value is NumberValue => value.kind === 'numbers' && sizeOf(value.shape) > 2,
  );
  return shareOf(long.slice(0, 200), (value) => rises(withoutPadding(value.stored()))) >= 0.9;
}

/** Rows are padded with NaN or with zeros. A 0 after the first place is padding, as times rise. */
function withoutPadding<Row extends ReturnType<NumberValue['stored']>>(row: Row): Row {
  let end = row.length;
  while (end > 0 && (row[end - 1] === 0 || Number.isNaN(row[end - 1]))) end--;
  return row.subarray(0, end) as Row;
}

/** A cell of cells, as one cell of two dimensions. */
function unnest(cell: CellValue): CellValue {
  if (!isVector(cell) || !cell.items.some(({ kind }) => kind === 'cell')) return cell;
  const rows = cell.items.map((item) => (item.kind === 'cell' ? item.items : isEmpty(item) ? [] : [item]));
  const width = greatest(rows.map(({ length }) => length));
  if (rows.some((row) => row.length > 0 && row.length !== width)) return cell;
  const items = rows.flatMap((row) => (row.length > 0 ? row : new Array<Value>(width).fill(EMPTY)));
  return { kind: 'cell', shape: [rows.length, width], items };
}

/** The counts of fewer units than this can rise from unit to unit in every bin, and so look like times. */
const FEW_UNITS = 10;

/** An array whose first or last axis holds rising times, padded to one length, as a cell. */
function unpad(value: NumberValue): CellValue | null {
  if (value.sparse || value.shape.length < 2 || value.shape.length > 3 || isVector(value)) return null;
  const data = value.stored();
  const strides = value.shape.map((_, axis) =>
    sizeOf(value.columnMajor ? value.shape.slice(0, axis) : value.shape.slice(axis + 1)),
  );
  const whole = sampleOf(data).every(Number.isInteger);
  for (const axis of [value.shape.length - 1, 0]) {
    if (whole && value.shape[axis] < FEW_UNITS) continue;
    const [shape, steps] = [value.shape, strides].map((sizes) => sizes.toSpliced(axis, 1));
    const [count, width] = [sizeOf(shape), shape[1] ?? 1];
    const row = (index: number): Value => {
      const first = Math.floor(index / width) * steps[0] + (index % width) * (steps[1] ?? 0);
      const times = new Float64Array(value.shape[axis]);
      for (let at = 0; at < times.length; at++) times[at] = data[first + at * strides[axis]];
      return numberValue(withoutPadding(times));
    };
    if (areTimes(evenlyOf(range(count), 20).map(row)))
      return { kind: 'cell', shape, items: range(count).map(row) };
  }
  return null;
}

function readCell(source: Variable, cell: CellValue, variables: Variable[], reading: Reading): Spikes {
  const base = { unit: statedUnit(source), used: [source] };
  const trains = trainsOf(cell.items, source.name);
  const named = cluesInNames(source);
  if (isVector(cell)) {
    checkUnitCount(trains.length, source.name);
    const ofTrials = named.some(({ fits }) => fits(['trials']));
    return ofTrials
      ? { kind: 'trialTrains', trains: [trains], ...base }
      : { kind: 'trains', trains, ...base };
  }
  const [rows, columns] = cell.shape;
  const others = variables.filter((other) => other !== source);
  const more: Axis[][] = source.value.kind === 'cell' && isVector(source.value) ? [['groups', 'units']] : [];
  const hasTrials: Clue = {
    fits: (order) => order.includes('trials'),
    says: 'its times are as short as trials',
  };
  const isShort = median(trains.map(({ length }) => length)) < SPIKES_IN_A_TRIAL;
  const [first] = settleAxes(
    reading,
    { name: source.name, shape: cell.shape, axes: ['units', 'trials'], others },
    { own: named, more, last: isShort ? [hasTrials] : [], prefer: ([axis]) => axis === 'groups' },
  );
  if (first === 'groups') {
    const ids = trains.map((_, at) => `${Math.floor(at / columns) + 1}-${(at % columns) + 1}`);
    return { kind: 'trains', trains, ids, sited: true, ...base };
  }
  const [units, trials, unitStep, trialStep] =
    first === 'units' ? [rows, columns, columns, 1] : [columns, rows, 1, columns];
  const byUnit = range(units).map((unit) =>
    range(trials).map((trial) => trains[unit * unitStep + trial * trialStep]),
  );
  return { kind: 'trialTrains', trains: byUnit, ...base };
}

/** A cell's vectors of times, each with its place in the cells that hold it, counted from 1. */
function leavesOf(value: Value, path: number[] = []): { path: number[]; value: Value }[] {
  if (value.kind === 'cell') return value.items.flatMap((item, at) => leavesOf(item, [...path, at + 1]));
  return isEmpty(value) ? [] : [{ path, value }];
}

/**
 * Cells that are ragged or nested deeper, as in spikes{day}{epoch}{tetrode}{cell}. The last two places tell the unit.
 * Each place in the cells above them is offered as a recording, and so is the whole.
 */
function nestedCandidates(source: Variable, named: boolean): Candidate[] {
  const all = leavesOf(source.value);
  const valuesOf = (leaves: typeof all): Value[] => leaves.map(({ value }) => value);
  if (!valuesOf(all).every(isTimes) || !areTimes(valuesOf(all))) return [];
  const placeOf = (path: number[]): string => path.map((at) => `{${at}}`).join('');
  const parts = [...groupBy(all, ({ path }) => placeOf(path.slice(0, -2)))];
  const ofTrials = cluesInNames(source).some(({ fits }) => fits(['trials', 'trials']));
  const isShort = median(all.map(({ value }) => sizeOf(value.shape))) < SPIKES_IN_A_TRIAL;
  const holders = groupBy(all, ({ path }) => placeOf(path.slice(0, -1)));
  const isRagged = new Set(Array.from(holders.values(), ({ length }) => length)).size > 1;
  const doubtful = ofTrials || (isShort && !isRagged);
  const offered = parts.length > 1 ? [...parts, ['', all] as const] : [['', all] as const];
  return offered.map(([place, leaves]) => ({
    name: source.name + place,
    score: doubtful ? SCORE.onRequest + 0.5 : named ? SCORE.namedTimes : SCORE.byForm,
    read() {
      checkUnitCount(leaves.length, source.name);
      return {
        kind: 'trains',
        ids: leaves.map(({ path }) => path.slice(leaves === all && parts.length > 1 ? 0 : -2).join('-')),
        sited: true,
        trains: trainsOf(valuesOf(leaves), source.name),
        unit: statedUnit(source),
        used: [source],
      };
    },
  }));
}

export function trainCandidates(variables: Variable[]): Candidate[] {
  return variables.flatMap((source): Candidate[] => {
    const { name, group, field, value } = source;
    const timed = isNamed(field, TIME, /times?$|trains?$/);
    if (source.role && source.role !== 'spikes') return [];
    const named =
      source.role === 'spikes' ||
      (isNamed(field, SPIKES) && !isNamed(field, /amp|wave|depth|count|width|shape|^(n|num)_?spi/)) ||
      (timed && isNamed(group, SPIKES, UNITS));
    const padded = value.kind === 'numbers' && (named || isAlone(variables));
    const cell = value.kind === 'cell' ? unnest(value) : padded ? unpad(value) : null;
    if (cell?.items.some(({ kind }) => kind === 'cell')) return nestedCandidates(source, named);
    if (!cell || (cell.shape.length > 2 && !isVector(cell)) || !cell.items.every(isTimes)) return [];
    if (!cell.items.some((item) => sizeOf(item.shape) > 1)) return [];
    const rising = areTimes(cell.items);
    const inSamples = unitInName(field) === 'samples' || field === 'ts';
    const byName = inSamples ? SCORE.namedSamples : SCORE.namedTimes;
    const unsure = named ? SCORE.possible : SCORE.onRequest;
    const score =
      named && (rising || timed) ? byName : rising && !isNamed(group, TRIALS) ? SCORE.byForm : unsure;
    return [{ name, score, read: (reading) => readCell(source, cell, variables, reading) }];
  });
}
