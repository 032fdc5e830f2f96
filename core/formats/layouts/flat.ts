// One time a spike, beside each spike's unit: two arrays, two columns, or a matrix of two columns.
import { UserError } from '../../errors.ts';
import { statedByName } from '../clock.ts';
import {
  AREA,
  isNamed,
  PROBE,
  QUALITY,
  SPIKES,
  TIME,
  TRIAL_ID,
  TRIALS,
  UNIT_ID,
  unitInName,
} from '../names.ts';
import { sizeOf } from '../npy.ts';
import type { Reading } from '../reading.ts';
import { sampleOf } from '../samples.ts';
import { cleanTrain, groupSpikes, MAX_UNIT_ID, type SpikeTrains, splitRagged } from '../spike-trains.ts';
import { numbersOf } from '../table.ts';
import {
  columnOf,
  holdsNumbers,
  isColumn,
  isVector,
  type NumberValue,
  numberValue,
  rowMajor,
  type Variable,
} from '../variables.ts';
import { constantColumns } from './labels.ts';
import { encodeTrials, encodeUnits, isKey, requireOneSession } from './long-keys.ts';
import { type Candidate, SCORE, type Spikes } from './spikes.ts';
import { readTidyCounts } from './tidy.ts';

const SPIKE_TIMES =
  /(spike|spk)s?_?(times?|time_?stamps?|ts?|samples?)(_(?!index)[a-z\d]+)?$|^(spikes?|spks?|st|spike_indexes_seg\d+)$/;
const OTHER_ID =
  /^((spike|spk)s?_?)?(ids?|templates?|channels?|ch|chan|electrodes?|labels?|senders?)(_seg\d+)?$/;
const BIN = /^(time_?)?bins?$/;
const COUNTS = /^((spike|firing)_?)?(counts?|rates?)$|^(n|num)_?spikes$/;
const MAX_TRIAL_TRAINS = 4_000_000;

function readFlat(times: Variable, ids: Variable, others: Variable[], reading: Reading): Spikes {
  requireOneSession(others);
  const counts = others.find(({ field }) => isNamed(field, COUNTS));
  const values = numbersOf(columnOf(times.value), times.name);
  reading.progress(0.5);
  const described = others.filter(({ field }) =>
    [AREA, QUALITY, PROBE].some((pattern) => isNamed(field, pattern)),
  );
  const base = { used: [times, ids, ...others], unit: statedByName(times.field, unitInName(times.field)) };
  const group = (codes: ArrayLike<number>, most?: number): SpikeTrains => {
    reading.progress(0.7);
    const grouped = groupSpikes(values, codes, ids.name, most);
    if (grouped.skipped > 0)
      reading.notes.push(`Spikes with no time, unit or trial were left out: ${grouped.skipped}.`);
    return grouped;
  };

  const plain = holdsNumbers(ids) && !counts && described.length === 0 && !others.some(isKey);
  if (plain && sampleOf(ids.value.stored()).every((id) => Number.isInteger(id) && id < MAX_UNIT_ID / 10)) {
    return { kind: 'trains', ...group(ids.value.stored()), ...base };
  }
  const units = encodeUnits(ids, others, reading);
  const trials = encodeTrials(others, values, reading);
  const ofTrials = others.filter((other) => ![trials?.column, counts, ...described].includes(other));
  const found = {
    ...base,
    ids: units.labels,
    unitColumns: constantColumns(described, units),
    trialColumns: trials && constantColumns([trials.column, ...ofTrials], trials),
  };
  if (counts) return { ...readTidyCounts(times, counts, units, trials), ...found };

  const unsorted = units.labels.map((label) => typeof label === 'number' && label < 0);
  const trialCount = trials?.labels.length ?? 1;
  if (units.labels.length * trialCount > MAX_TRIAL_TRAINS) {
    throw new UserError(
      `${times.name} has over ${MAX_TRIAL_TRAINS} pairs of a unit and a trial, which is the limit. Save times on the session's clock, with no trial column.`,
    );
  }
  const codes = units.codes.map((unit, row) => {
    const own = trials ? trials.codes[row] : 0;
    return unit < 0 || unsorted[unit] || own < 0 ? -1 : unit * trialCount + own;
  });
  const grouped = group(codes, MAX_TRIAL_TRAINS);
  const none: Float64Array = new Float64Array(0);
  const trains = units.labels.map(() => new Array<Float64Array>(trialCount).fill(none));
  grouped.ids.forEach(
    (code, index) => (trains[Math.floor(code / trialCount)][code % trialCount] = grouped.trains[index]),
  );
  return trials
    ? { kind: 'trialTrains', trains, ...found }
    : { kind: 'trains', trains: trains.map(([train]) => train), ...found };
}

/** Whether values are whole numbers that repeat, as ids do and times do not. */
function looksLikeIds(values: ArrayLike<number>): boolean {
  const sample = sampleOf(values);
  return sample.every(Number.isInteger) && new Set(sample).size < sample.length / 3;
}

function idScore({ field, value }: Variable): number {
  if (isNamed(field, UNIT_ID)) return 3;
  if (isNamed(field, OTHER_ID)) return /template|ch|electrode/i.test(field) ? 1.5 : 2;
  return Number(value.kind === 'numbers' && !isNamed(field, TRIAL_ID) && looksLikeIds(value.stored()));
}

/** Times laid unit after unit, with the end of each unit's, as in NWB. */
function readIndexed(times: Variable<NumberValue>, index: Variable<NumberValue>): Spikes {
  const [all, ends] = [new Float64Array(times.value.stored()), index.value.stored()];
  const unit = statedByName(times.field, unitInName(times.field));
  return {
    kind: 'trains',
    trains: splitRagged(all, ends, index.name).map(cleanTrain),
    unit,
    used: [times, index],
  };
}

function pairCandidate(matrix: Variable<NumberValue>): Candidate[] {
  const { shape } = matrix.value;
  const isRows = shape[1] === 2;
  const data = rowMajor(matrix.value);
  const length = data.length / 2;
  const sides = [0, 1].map((side) => {
    const column = new Float64Array(length);
    for (let i = 0; i < length; i++) column[i] = data[isRows ? 2 * i + side : side * length + i];
    return column;
  });
  const isId = sides.map(looksLikeIds);
  if (isId[0] === isId[1]) return [];
  const [times, ids] = [isId.indexOf(false), isId.indexOf(true)].map((side) => ({
    ...matrix,
    value: numberValue(sides[side]),
  }));
  const score = isNamed(matrix.name, SPIKES) ? SCORE.namedSamples : SCORE.possible;
  return [
    {
      name: matrix.name,
      score,
      read: (reading) => ({ ...readFlat(times, ids, [], reading), used: [matrix] }),
    },
  ];
}

export function flatCandidates(variables: Variable[]): Candidate[] {
  const columns = variables.filter(({ value }) => isColumn(value) && sizeOf(value.shape) > 1);
  const vectors = columns.flatMap((times): Candidate[] => {
    const inSpikes = isNamed(times.group, SPIKES);
    const named = isNamed(times.field, SPIKE_TIMES) || (inSpikes && isNamed(times.field, TIME));
    if (
      times.value.kind === 'cell' ||
      (times.value.kind === 'text' && !named) ||
      isNamed(times.field, UNIT_ID)
    )
      return [];
    const score = unitInName(times.field) === 'samples' ? SCORE.namedSamples : SCORE.namedTimes;
    const index = columns.find(({ name }) => name === `${times.name}_index`);
    if (named && index && holdsNumbers(index) && holdsNumbers(times))
      return [{ name: times.name, score, read: () => readIndexed(times, index) }];

    const isTime =
      isNamed(times.field, TIME) ||
      (isNamed(times.field, BIN) && columns.some(({ field }) => isNamed(field, COUNTS)));
    if (!named && !isTime && variables.length !== 2) return [];
    const length = sizeOf(times.value.shape);
    const alike = columns.filter((other) => other !== times && sizeOf(other.value.shape) === length);
    const own = alike.filter(({ group }) => group === times.group);
    const others = own.length > 0 ? own : alike;
    const hasIds = others.some(({ field }) => isNamed(field, UNIT_ID) || isNamed(field, OTHER_ID));
    const timed =
      hasIds &&
      isTime &&
      (!isNamed(times.group, TRIALS) || others.some(({ field }) => isNamed(field, UNIT_ID)));
    const unnamed =
      variables.length === 2 &&
      holdsNumbers(times) &&
      others.some((other) => idScore(other) > 0) &&
      !looksLikeIds(times.value.stored());
    if (others.length === 0 || !(named || timed || unnamed)) return [];
    const read = (reading: Reading): Spikes => {
      const known = others.some(({ field }) => isNamed(field, UNIT_ID));
      const options = others.map((item) => ({
        name: item.name,
        item,
        score: known && !isNamed(item.field, UNIT_ID) ? 0 : idScore(item),
      }));
      const ids = reading.pick('unitIds', options, { least: 1 })?.item ?? others[0];
      return readFlat(
        times,
        ids,
        others.filter((other) => other !== ids),
        reading,
      );
    };
    return [{ name: times.name, score: named ? score : timed ? score - 0.5 : SCORE.byForm, read }];
  });
  const pairs = variables
    .filter(holdsNumbers)
    .filter(
      ({ name, value }) =>
        value.shape.length === 2 &&
        value.shape.includes(2) &&
        !isVector(value) &&
        (variables.length === 1 || isNamed(name, SPIKES)),
    );
  return [...vectors, ...pairs.flatMap(pairCandidate)];
}
