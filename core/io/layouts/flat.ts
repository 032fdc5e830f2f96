// One time a spike, beside each spike's unit: two arrays, two columns, or a matrix of two columns.
import { looksLikeIds, rises, sampleOf } from '../../data/values.ts';
import { groupBy } from '../../numerics/lists.ts';
import { statedUnit } from '../clock.ts';
import { sizeOf } from '../containers/npy.ts';
import { numbersOf } from '../containers/table.ts';
import {
  columnOf,
  holdsNumbers,
  isColumn,
  isVector,
  numberValue,
  type Numeric,
  sidesOf,
  type Variable,
} from '../containers/variables.ts';
import { AREA, isNamed, PROBE, SPIKES, TIME, TRIAL_ID, TRIALS, UNIT_ID, unitInName } from '../names.ts';
import type { Reading } from '../reading.ts';
import { plays } from '../roles.ts';
import { mayTellQuality } from '../units/quality.ts';
import { cleanTrains, groupSpikes, MAX_UNIT_ID, splitRagged } from '../units/spike-trains.ts';
import {
  constantColumns,
  encodeTrials,
  encodeUnits,
  isKey,
  noteSkipped,
  readTidyCounts,
  requireOneSession,
  splitByUnitAndTrial,
} from './long-tables.ts';
import { type Candidate, SCORE, type Spikes } from './spikes.ts';

const SPIKE_TIMES =
  /(spike|spk)s?_?(times?|time_?stamps?|ts?|samples?)(_(?!index)[a-z\d]+)?$|^(spikes?|spks?|st|spike_indexes_seg\d+)$/;
const OTHER_ID =
  /^((spike|spk)s?_?)?(ids?|templates?|channels?|ch|chan|electrodes?|labels?|senders?)(_seg\d+)?$/;
const BIN = /^(time_?)?bins?$/;
const COUNTS = /^((spike|firing)_?)?(counts?|rates?)$|^(n|num)_?spikes$/;
/** A wider table has a column for each unit. */
const MAX_UNNAMED_COLUMNS = 50;

/** @param columns those beside the times, which may have the ids among them */
function readFlat(times: Variable, ids: Variable, columns: Variable[], reading: Reading): Spikes {
  const { inventory } = reading;
  const others = columns.filter((other) => other !== ids);
  requireOneSession(others);
  const counts = others.find(({ field, role }) => !role && isNamed(field, COUNTS));
  const values = numbersOf(columnOf(times.value), times.name);
  reading.progress(0.5);
  const described = others.filter(
    (item) => plays(item, 'area', AREA) || plays(item, 'probe', PROBE) || mayTellQuality(item, reading),
  );
  inventory.use(ids, 'unit');
  inventory.skip(others, 'It has a value for each spike, and its name gives it no role.');
  const base = { used: [times], beside: [ids, ...others], unit: statedUnit(times) };

  const plain = holdsNumbers(ids) && !counts && described.length === 0 && !others.some(isKey);
  if (plain && sampleOf(ids.value.stored()).every((id) => Number.isInteger(id) && id < MAX_UNIT_ID / 10)) {
    const grouped = groupSpikes(values, ids.value.stored(), ids.name);
    noteSkipped(grouped.skipped, reading);
    return { kind: 'trains', ...grouped, ...base };
  }
  const units = encodeUnits(ids, others, reading);
  const trials = encodeTrials(others, values, reading);
  const ofTrials = others.filter((other) => ![trials?.column, counts, ...described].includes(other));
  const found = {
    ...base,
    ids: units.labels,
    sited: units.sited,
    unitColumns: constantColumns(described, units),
    trialColumns: trials && constantColumns([trials.column, ...ofTrials], trials),
  };
  if (counts) {
    inventory.use(times, 'time');
    const binned = readTidyCounts(times, counts, units, trials);
    return { ...binned, ...found, used: [counts], beside: [times, ...base.beside] };
  }
  const trains = splitByUnitAndTrial(values, units, trials, times.name, reading);
  return trials
    ? { kind: 'trialTrains', trains, ...found }
    : { kind: 'trains', trains: trains.map(([train]) => train), ...found };
}

function idScore(item: Variable): number {
  const { field, value, role } = item;
  if (role) return role === 'unit' ? 4 : 0;
  if (isNamed(field, UNIT_ID)) return 3;
  if (isNamed(field, OTHER_ID)) return /template|ch|electrode/i.test(field) ? 1.5 : 2;
  if (isNamed(field, TRIAL_ID) || !looksLikeIds(columnOf(value))) return 0;
  return value.kind !== 'numbers' ? 0.75 : new Set(sampleOf(value.stored())).size > 1 ? 1 : 0.5;
}

/** Asks which of the columns beside the times holds their units. */
function readWithIds(times: Variable, others: Variable[], reading: Reading): Spikes {
  const given = others.find(({ role }) => role === 'unit');
  if (given) reading.answer('unitIds', given.name);
  const known = others.some((item) => plays(item, 'unit', UNIT_ID));
  const options = others.map((item) => ({
    name: item.name,
    item,
    score: known && !plays(item, 'unit', UNIT_ID) ? 0 : idScore(item),
  }));
  const ids = reading.pick('unitIds', options, { least: 0.5 })?.item ?? others[0];
  return readFlat(times, ids, others, reading);
}

/** Times laid unit after unit, with the end of each unit's, as in NWB. */
function readIndexed(times: Numeric, index: Numeric): Spikes {
  const rows = splitRagged(new Float64Array(times.value.stored()), index.value.stored(), index.name);
  const trains = cleanTrains(rows, times.name);
  return { kind: 'trains', trains, unit: statedUnit(times), used: [times, index] };
}

function pairCandidate(matrix: Numeric): Candidate[] {
  const sides = sidesOf(matrix.value, matrix.value.shape[1] === 2);
  const isId = sides.map(looksLikeIds);
  if (isId[0] === isId[1]) return [];
  const [times, ids] = [isId.indexOf(false), isId.indexOf(true)].map((side) => ({
    ...matrix,
    value: numberValue(sides[side]),
  }));
  const score = isNamed(matrix.name, SPIKES) ? SCORE.namedSamples : SCORE.possible;
  const read = (reading: Reading): Spikes => {
    const spikes = readFlat(times, ids, [], reading);
    reading.inventory.use(matrix, 'spikes', 'It holds the time and the unit of each.');
    return { ...spikes, used: [matrix] };
  };
  return [{ name: matrix.name, score, read }];
}

/** @param thorough whether to offer columns whose names say nothing */
export function flatCandidates(variables: Variable[], thorough: boolean): Candidate[] {
  const arrays = variables.filter(({ value }) => sizeOf(value.shape) > 1);
  const columns = arrays.filter(({ value }) => isColumn(value));
  const byLength = groupBy(columns, ({ value }) => sizeOf(value.shape));
  const vectors = columns.flatMap((times): Candidate[] => {
    const { name, group, field, value } = times;
    const isTime = isNamed(field, TIME) || times.role === 'time';
    const named = plays(times, 'spikes', SPIKE_TIMES) || (isNamed(group, SPIKES) && isTime);
    if (value.kind === 'cell' || (value.kind === 'text' && !named) || plays(times, 'unit', UNIT_ID))
      return [];
    if (times.role && !named && !isTime) return [];
    const score = unitInName(field) === 'samples' ? SCORE.namedSamples : SCORE.namedTimes;
    const index = named && columns.find((other) => other.name === `${name}_index`);
    if (index && holdsNumbers(index) && holdsNumbers(times))
      return [{ name, score, read: () => readIndexed(times, index) }];

    const alike = byLength.get(sizeOf(value.shape)) ?? [];
    const isBin = isNamed(field, BIN) && alike.some((other) => isNamed(other.field, COUNTS));
    if (!named && !isTime && !isBin && (!thorough || alike.length > MAX_UNNAMED_COLUMNS)) return [];
    const own = alike.filter((other) => other !== times && other.group === group);
    const others = own.length > 0 ? own : alike.filter((other) => other !== times);
    if (others.length === 0) return [];
    const read = (reading: Reading): Spikes => readWithIds(times, others, reading);
    if (named) return [{ name, score, read }];
    const hasUnits = others.some((other) => plays(other, 'unit', UNIT_ID));
    const hasIds = hasUnits || others.some((other) => plays(other, 'unit', OTHER_ID));
    if ((isTime || isBin) && (isNamed(group, TRIALS) ? hasUnits : hasIds))
      return [{ name, score: score - 0.5, read }];
    if (!thorough || !holdsNumbers(times)) return [];
    if (!others.some((other) => idScore(other) > 0)) return [];
    const fits = !looksLikeIds(times.value.stored());
    if (fits && arrays.length === 2) return [{ name, score: SCORE.byForm, read }];
    return [{ name, score: SCORE.onRequest + (fits ? (rises(times.value.stored()) ? 0.5 : 0.3) : 0), read }];
  });
  const pairs = arrays
    .filter(holdsNumbers)
    .filter(({ value }) => value.shape.length === 2 && value.shape.includes(2) && !isVector(value))
    .filter((item) => arrays.length === 1 || item.role === 'spikes' || isNamed(item.name, SPIKES));
  return [...vectors, ...pairs.flatMap(pairCandidate)];
}
