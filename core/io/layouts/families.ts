// One variable, column or file for each unit, holding its spike times or its counts.
import { isCount, naturally, sampleOf } from '../../data/values.ts';
import { groupBy } from '../../numerics/lists.ts';
import { statedUnit } from '../clock.ts';
import { sizeOf } from '../containers/npy.ts';
import type { Cell } from '../containers/table.ts';
import {
  columnOf,
  columnValue,
  holdsNumbers,
  isColumn,
  isVector,
  type Numeric,
  variable,
  type Variable,
} from '../containers/variables.ts';
import { DURATION, EVENT, isNamed, SPIKES, START, STOP, TIME, TRIAL_ID, TRIALS } from '../names.ts';
import type { Reading } from '../reading.ts';
import { plays } from '../roles.ts';
import { isTimeAxis } from './axes.ts';
import { constantColumns, encodeVariable } from './long-tables.ts';
import { type Candidate, SCORE, type Spikes } from './spikes.ts';
import { areTimes, trainsOf } from './trains.ts';

const NOT_A_UNIT = /event|trial|stim|strobe|cue|reward|lick/;

/** Whether each is in a file, group or struct of its own, which is then the unit. */
const areApart = (members: Numeric[]): boolean =>
  new Set(members.map(({ group }) => group)).size === members.length;

const idsOf = (members: Numeric[]): string[] => {
  const apart = areApart(members);
  return members.map(({ group, field }) => (apart && group) || field);
};

/** Single values in each unit's own group describe it, as a column for each name. */
function readTrains(name: string, members: Numeric[], variables: Variable[], reading: Reading): Spikes {
  const unitOf = new Map(areApart(members) ? members.map(({ group }, unit) => [group, unit]) : []);
  const singles = variables.filter(
    (item) =>
      item.group &&
      unitOf.has(item.group) &&
      !members.includes(item as Numeric) &&
      isColumn(item.value) &&
      sizeOf(item.value.shape) === 1,
  );
  const unitColumns = Array.from(
    groupBy(singles, ({ field }) => field),
    ([field, items]) => {
      const cells = new Array<Cell>(members.length).fill(null);
      for (const { group, value } of items) cells[unitOf.get(group) ?? 0] = columnOf(value)[0];
      const column = variable(name.replace(/\.[^.]*$/, ''), field, columnValue(cells));
      reading.inventory.found(column, [cells.length]);
      reading.inventory.use(items, 'other', `It is a part of ${column.name}.`);
      return { ...column, role: items[0].role };
    },
  );
  const values = members.map(({ value }) => value);
  const [trains, unit] = [trainsOf(values, name), statedUnit(members[0])];
  return { kind: 'trains', ids: idsOf(members), trains, unit, unitColumns, used: members, beside: singles };
}

function readCounts(members: Numeric[], variables: Variable[]): Spikes {
  const rows = sizeOf(members[0].value.shape);
  const others = variables.filter(
    (other) =>
      other.group === members[0].group &&
      sizeOf(other.value.shape) === rows &&
      isVector(other.value) &&
      !members.includes(other as Numeric),
  );
  const trial = others.find((item) => plays(item, 'trial', TRIAL_ID));
  const trials = trial && encodeVariable(trial);
  const lengths = new Array<number>(trials?.labels.length ?? 1).fill(0);
  const codes = trials?.codes ?? new Int32Array(rows);
  const bins = codes.map((code) => (code < 0 ? -1 : lengths[code]++));
  return {
    kind: 'binned',
    ids: idsOf(members),
    used: members,
    units: members.length,
    lengths,
    continuous: !trials,
    trialColumns: trials && constantColumns([trial, ...others.filter((other) => other !== trial)], trials),
    forEach(visit) {
      for (const [unit, { value }] of members.entries()) {
        value.stored().forEach((count, row) => {
          if (count !== 0 && bins[row] >= 0) visit(codes[row], unit, bins[row], count);
        });
      }
    },
  };
}

function candidate(name: string, members: Numeric[], variables: Variable[], numbered: boolean): Candidate[] {
  const sizes = new Set(members.map(({ value }) => sizeOf(value.shape)));
  const isTimed = (id: string): boolean => !isNamed(id, SPIKES) && isNamed(id, EVENT, START, STOP, DURATION);
  if (members.length < 2 || (!members[0].role && idsOf(members).some(isTimed))) return [];
  const values = members.map(({ value }) => value);
  const ragged = new Set(values.map((value) => sampleOf(value.stored()).length)).size > 1;
  if (areTimes(values) && (numbered || ragged)) {
    return [{ name, score: SCORE.byForm, read: (reading) => readTrains(name, members, variables, reading) }];
  }
  if (sizes.size > 1 || members.length < (members[0].role ? 2 : 3) || sizes.has(1)) return [];
  const counts = values.every((value) => sampleOf(value.stored()).every(isCount));
  const score =
    counts && numbered ? SCORE.byForm : counts || numbered ? SCORE.possible : SCORE.onRequest + 0.2;
  return [{ name, score, read: () => readCounts(members, variables) }];
}

const vectorsAmong = (variables: Variable[]): Numeric[] =>
  variables.filter(holdsNumbers).filter(({ value }) => isVector(value));

/** The vectors that the user gave the role of spikes, each as a unit. */
export const givenFamily = (given: Variable[], variables: Variable[]): Candidate[] =>
  candidate('roles', vectorsAmong(given), variables, true);

/** Variables whose names differ only by a number, as `unit_*`; or else all the vectors of a struct or table. */
export function familyCandidates(variables: Variable[]): Candidate[] {
  const vectors = vectorsAmong(variables).filter(
    ({ field, group, role }) => !role && !isNamed(field, TRIAL_ID, NOT_A_UNIT) && !isNamed(group, TRIALS),
  );
  const inOrder = vectors.toSorted((a, b) => naturally(a.name, b.name));
  const numbered = [...groupBy(inOrder, ({ name }) => name.replace(/\d+[a-z]?(?![a-z])/gi, '*'))];
  const untimed = vectors.filter(
    (item) => !isTimeAxis(item) && !isNamed(item.field, TIME, /^bin$/) && sizeOf(item.value.shape) > 0,
  );
  const whole = [...groupBy(untimed, ({ group }) => (group ? `${group}.*` : '*'))];
  const families = numbered.flatMap(([name, members]) => candidate(name, members, variables, true));
  if (families.length === 1) return families;
  // Several families may be units named by their areas, or may be other things, so the user is asked.
  const wholes = whole.flatMap(([name, members]) => candidate(name, members, variables, families.length > 1));
  const all = [...wholes, ...families.filter(({ name }) => !wholes.some((other) => other.name === name))];
  return families.length === 0 ? all : all.map((family) => ({ ...family, score: SCORE.possible }));
}
