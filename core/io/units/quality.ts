// The choice among the columns that may tell a unit's quality.
import { NONE } from '../../data/source/guesses.ts';
import type { Cell } from '../containers/table.ts';
import type { Named } from '../inventory.ts';
import { isNamed, listNames, QUALITY, SORTER_LABEL } from '../names.ts';
import type { Reading } from '../reading.ts';
import { codeOf, FLAGS, type Label, labelNotes, type ReadLabel } from './quality-labels.ts';

/** The names of columns that may tell the quality, the most trusted first: a curator's before a program's. */
const TRUST = [
  FLAGS[0][0],
  FLAGS[1][0],
  /^ibl_quality_score$/,
  /^(unit_|cluster_)?(group|cgs)$|(^|_)(phy|manual|curated|curation)(_|$)/,
  /^((unit|neuron|cluster|cell)s?_?)?qualit(y|ies)$/,
  QUALITY,
  /quality|unit_?type|^(bc|bombcell|decoder|unitrefine|sua|noise)_(label|prediction)$/,
  ...FLAGS.slice(2).map(([pattern]) => pattern),
  SORTER_LABEL,
];

/** The AllenSDK's default filter: each metric, and what a good unit has. */
const ALLEN_FILTER: [string, (value: number) => boolean][] = [
  ['isi_violations', (value) => value <= 0.5],
  ['amplitude_cutoff', (value) => value <= 0.1],
  ['presence_ratio', (value) => value >= 0.95],
];

/** A column of a table of units. */
export interface UnitColumn extends Named {
  /** [units] in the order of the session's units; undefined where it cannot be matched to them. Called only if needed. */
  cells: () => Cell[] | undefined;
  /** Its "good" is only "not noise", so the columns after it grade those units. */
  screensNoise?: boolean;
  /** How its labels are written, where the format says. */
  read?: ReadLabel;
}

/** One column's labels, or those of the Allen metrics together. */
interface Labelling {
  /** Columns of one name, as those of several probes, are chosen together. */
  name: string;
  columns: UnitColumn[];
  labels: Label[]; // [units]
  screensNoise: boolean;
  notes: string[];
}

function readColumn(column: UnitColumn, { inventory }: Reading): Labelling[] {
  const cells = column.cells();
  if (!cells) return [];
  const read = column.read ?? codeOf(column.field, cells, inventory.roleOf(column) === 'quality');
  const known = new Map([...new Set(cells)].map((cell) => [cell, read(cell)]));
  const labels = cells.map((cell) => known.get(cell) ?? null);
  if (!labels.some(Boolean)) {
    inventory.skip(column, 'It labels no unit as good, mua or noise.');
    return [];
  }
  const notes = labelNotes(column.name, cells, read);
  return [
    { name: column.field, columns: [column], labels, screensNoise: column.screensNoise ?? false, notes },
  ];
}

function readAllenMetrics(all: UnitColumn[], { inventory }: Reading): Labelling | undefined {
  const columns = ALLEN_FILTER.flatMap(
    ([name]) => all.find((column) => column.field === name && !inventory.roleOf(column)) ?? [],
  );
  if (columns.length < ALLEN_FILTER.length) return undefined;
  const metrics = columns.map((column) => column.cells() ?? []);
  const labels = metrics[0].map((_, unit) =>
    ALLEN_FILTER.every(([, passes], k) => passes(Number(metrics[k][unit] ?? NaN))) ? 'good' : 'mua',
  );
  const notes = [
    "By the AllenSDK's filter, a good unit has isi_violations of at most 0.5, amplitude_cutoff of at most 0.1, and presence_ratio of at least 0.95.",
  ];
  return { name: 'metrics', columns, labels, screensNoise: false, notes };
}

/** For each unit, the first labelling that labels it. */
function originsOf(labellings: Labelling[], count: number): (Labelling | undefined)[] {
  return Array.from({ length: count }, (_, unit) => {
    const own = labellings.filter(({ labels }) => labels[unit]);
    return own.find(({ labels, screensNoise }) => !screensNoise || labels[unit] !== 'good') ?? own[0];
  });
}

const namesOf = (labellings: Labelling[]): string[] => [...new Set(labellings.map(({ name }) => name))];

/** Which labellings are read, in order: the guess `qualityFrom`. */
function decideLabellings(found: Labelling[], best: Labelling[], reading: Reading): Labelling[] {
  const [names, together] = [namesOf(found), namesOf(best).join('+') || NONE];
  if (names.length < (reading.choices.qualityFrom === undefined ? 2 : 1)) return best;
  const answer = reading.decide('qualityFrom', {
    known:
      namesOf(best).length > 1
        ? `Each unit takes the first label that it has, of ${listNames(namesOf(best))}.`
        : "A curator's labels come before a program's, and the sorter's own come last.",
    options: [...new Set([together, ...names, NONE])],
  });
  return answer === together ? best : found.filter(({ name }) => name === answer);
}

/** Whether `readQualities` may ask for the cells of a column. */
export const mayTellQuality = (column: Named, { inventory }: Reading): boolean =>
  inventory.withRole('quality', [column], ...TRUST).length > 0 ||
  ALLEN_FILTER.some(([name]) => name === column.field);

/**
 * Each of `count` units' quality, from all the columns that describe them. A unit takes the label of the most trusted
 * column that has one for it. It honours the user's roles, makes the guess `qualityFrom`, and accounts for the columns
 * that it considered, in the inventory and the notes.
 */
export function readQualities(columns: UnitColumn[], count: number, reading: Reading): Label[] {
  const { inventory, notes } = reading;
  const named = inventory.withRole('quality', columns, ...TRUST);
  const found = named.flatMap((column) => readColumn(column, reading));
  const given = named.some((column) => inventory.roleOf(column));
  const metrics = given ? undefined : readAllenMetrics(columns, reading);
  // The Allen Institute's files call every unit good that is not noise, and leave the rest to the metrics.
  const grades = metrics && found.length > 0 && found.every(({ labels }) => !labels.includes('mua'));
  const screening = (own: Labelling): Labelling =>
    own.columns[0].field === 'quality' ? { ...own, screensNoise: true } : own;
  const ranked = grades ? [...found.map(screening), metrics] : found;
  const needed = new Set(originsOf(ranked, count));
  const best = ranked.filter((own) => given || own.screensNoise || needed.has(own));
  const chosen = decideLabellings(metrics ? [...found, metrics] : found, best, reading);

  const origins = originsOf(chosen, count);
  for (const own of chosen) {
    const labelled = origins.filter((origin) => origin === own).length;
    const names = listNames(own.columns.map(({ name }) => name));
    const whose = isNamed(own.name, SORTER_LABEL) ? ", Kilosort's own label" : '';
    if (labelled > 0)
      notes.push(
        `The quality of ${labelled} units is from ${names}${whose}.`,
        ...own.notes.filter((note) => !notes.includes(note)),
      );
    inventory.use(own.columns, 'quality');
  }
  const why = `The quality is from ${listNames(namesOf(chosen)) || 'no column'}. --quality-from changes that.`;
  for (const own of found) inventory.skip(own.columns[0], why);
  const unlabelled = origins.filter((origin) => !origin).length;
  if (chosen.length > 0 && unlabelled > 0) notes.push(`Units with no quality label: ${unlabelled}.`);
  return origins.map((origin, unit) => origin?.labels[unit] ?? null);
}
