// Cells of spike times in which each spike also has a key: a cell a unit with each spike's trial, as in FieldTrip,
// or a cell a trial with each spike's unit. The key is a cell of the same sizes, or a second column.
import { joined, looksLikeIds, median, rangeOf } from '../../data/values.ts';
import { statedUnit } from '../clock.ts';
import { sizeOf } from '../containers/npy.ts';
import {
  type CellValue,
  columnOf,
  isVector,
  numberValue,
  sidesOf,
  type Value,
  type Variable,
} from '../containers/variables.ts';
import { isNamed, SITE, SPIKES, TIME, TRIAL_ID, TRIALS, UNIT_ID } from '../names.ts';
import type { Reading } from '../reading.ts';
import { plays } from '../roles.ts';
import { type Coded, encode, splitByUnitAndTrial } from './long-tables.ts';
import { type Candidate, SCORE, type Spikes, SPIKES_IN_A_TRIAL } from './spikes.ts';

type CellVariable = Variable<CellValue>;

/** The elements of a cell, laid end to end. */
interface Long {
  times: Float64Array; // [spikes]
  keys: Float64Array; // [spikes]
  /** Which element each spike is from. */
  elements: Omit<Coded, 'firsts'>;
}

const isCellOf = (item: Variable, fits: (value: Value) => boolean): item is CellVariable =>
  item.value.kind === 'cell' &&
  isVector(item.value) &&
  item.value.items.some(({ shape }) => sizeOf(shape) > 2) &&
  item.value.items.every((part) => sizeOf(part.shape) === 0 || (part.kind === 'numbers' && fits(part)));

function long(times: ArrayLike<number>[], keys: ArrayLike<number>[]): Long {
  const codes = Int32Array.from(joined(times.map(({ length }, at) => new Int32Array(length).fill(at))));
  const labels = times.map((_, element) => element + 1);
  return { times: joined(times), keys: joined(keys), elements: { codes, labels } };
}

const vectorsOf = ({ value }: CellVariable): ArrayLike<number>[] =>
  value.items.map((item) => columnOf(item) as ArrayLike<number>);

/**
 * FieldTrip keeps a row of `trialtime` for every trial, also one with no spike, and numbers them from 1.
 * @param within each spike's unit, where an element is a channel with several
 */
function readUnitCells(
  source: CellVariable,
  key: CellVariable,
  within: CellVariable | undefined,
  variables: Variable[],
  reading: Reading,
): Spikes {
  const { times, keys, elements } = long(vectorsOf(source), vectorsOf(key));
  const units =
    within &&
    encode(
      Array.from(joined(vectorsOf(within)), (id, spike) => `${elements.codes[spike] + 1}-${id}`),
      within.name,
    );
  const count =
    variables.find(({ group, field }) => group === source.group && field === 'trialtime')?.value.shape[0] ??
    0;
  const [least, most] = rangeOf([keys]);
  const trials =
    least >= 1 && most <= count
      ? {
          codes: Int32Array.from(keys, (trial) => (trial >= 1 ? trial - 1 : -1)),
          labels: Array.from({ length: count }, (_, row) => row + 1),
        }
      : encode(keys, key.name);
  return {
    kind: 'trialTrains',
    trains: splitByUnitAndTrial(times, units ?? elements, trials, source.name, reading),
    ids: units?.labels,
    sited: units !== undefined,
    unit: count > 0 ? { unit: 's', why: "FieldTrip's times are seconds." } : statedUnit(source),
    trialColumns: [{ ...key, value: numberValue(Float64Array.from(trials.labels, Number)) }],
    used: [source],
    beside: within ? [key, within] : [key],
  };
}

function readTrialCells(source: CellVariable, { times, keys, elements }: Long, reading: Reading): Spikes {
  const units = encode(keys, source.name);
  const trains = splitByUnitAndTrial(times, units, elements, source.name, reading);
  const name = source.value.of ?? '';
  const spikesEach = median(trains.flat().flatMap(({ length }) => length || []));
  const areGroups = isNamed(name.replace(/s$/, ''), SITE);
  const axes = reading.decide('axes', {
    known: `${source.name} has ${elements.labels.length} elements, in each of which a unit typically has ${spikesEach} spikes. Groups are probes or tetrodes, each with units of its own.`,
    options: ['trials', 'groups'],
    best: areGroups ? 'groups' : 'trials',
    settled: areGroups || isNamed(name, TRIALS) || spikesEach < SPIKES_IN_A_TRIAL,
  });
  const base = { unit: statedUnit(source), used: [source] };
  if (axes === 'trials') return { kind: 'trialTrains', trains, ids: units.labels, ...base };
  const pairs = elements.labels
    .flatMap((group, at) =>
      units.labels.map((id, unit) => ({ id: `${group}-${id}`, train: trains[unit][at] })),
    )
    .filter(({ train }) => train.length > 0);
  const ids = pairs.map(({ id }) => id);
  return { kind: 'trains', trains: pairs.map(({ train }) => train), ids, sited: true, ...base };
}

function parallelCandidates(variables: Variable[]): Candidate[] {
  const cells = variables.filter((item) => isCellOf(item, isVector));
  const sizes = ({ value }: CellVariable): string => String(value.items.map(({ shape }) => sizeOf(shape)));
  const keys = cells.filter(
    (item) => plays(item, 'trial', TRIAL_ID) || plays(item, 'unit', UNIT_ID, /^(spike_?)?ids?$/),
  );
  return cells.flatMap((source): Candidate[] => {
    // Beside FieldTrip's `time`, `timestamp` is on the recording's clock, and needs no trials.
    const isStamp =
      source.field === 'timestamp' && cells.some(({ name }) => name === source.name.replace(/stamp$/, ''));
    const isTimes = plays(source, 'spikes', TIME, SPIKES, /times?$/) && !isNamed(source.field, /amp|depth/);
    if (isStamp || keys.includes(source) || !isTimes) return [];
    const alike = keys.filter((other) => other.group === source.group && sizes(other) === sizes(source));
    // FieldTrip's `unit` is NaN, or the same for all of a cell's spikes.
    const varying = alike.filter((other) =>
      vectorsOf(other).some((ids) => rangeOf([ids]).reduce((least, most) => most - least) > 0),
    );
    const ofTrials = varying.find((other) => plays(other, 'trial', TRIAL_ID));
    const ofUnits = varying.find((other) => other !== ofTrials);
    const key = ofTrials ?? ofUnits;
    if (!key) return [];
    const read = (reading: Reading): Spikes => {
      if (ofUnits) reading.inventory.use(ofUnits, 'unit');
      if (ofTrials) return readUnitCells(source, ofTrials, ofUnits, variables, reading);
      return { ...readTrialCells(source, long(vectorsOf(source), vectorsOf(key)), reading), beside: [key] };
    };
    return [{ name: source.name, score: SCORE.namedTimes + 0.5, read }];
  });
}

function pairCandidates(source: Variable): Candidate[] {
  const axis = [1, 0].find((own) => isCellOf(source, ({ shape }) => shape.length === 2 && shape[own] === 2));
  if (axis === undefined || !isCellOf(source, () => true) || (source.role && source.role !== 'spikes'))
    return [];
  const parts = source.value.items.map((item) =>
    item.kind === 'numbers' ? sidesOf(item, axis === 1) : [[], []],
  );
  const sides = [0, 1].map((side) => parts.map((part) => part[side]));
  const isId = sides.map((side) => looksLikeIds(joined(side)));
  if (isId[0] === isId[1]) return [];
  const read = (reading: Reading): Spikes =>
    readTrialCells(source, long(sides[isId.indexOf(false)], sides[isId.indexOf(true)]), reading);
  return [
    { name: source.name, score: isNamed(source.name, SPIKES) ? SCORE.namedSamples : SCORE.byForm, read },
  ];
}

export const keyedCellCandidates = (variables: Variable[]): Candidate[] => [
  ...parallelCandidates(variables),
  ...variables.flatMap(pairCandidates),
];
