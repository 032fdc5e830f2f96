// The many ways to write that a unit is well isolated: words, codes and flags.
import type { UnitQuality } from '../../data/session/session.ts';
import { isNamed, listNames, words } from '../names.ts';
import type { Cell } from '../containers/table.ts';

/** null is no label. */
export type Label = UnitQuality | null;
export type ReadLabel = (cell: Cell | undefined) => Label;

/** Patterns apply to a label's `words`. Bombcell's non-somatic units are axons and dendrites. */
const WORDS: [UnitQuality, RegExp][] = [
  [
    'good',
    /^((very_)?good|great|excellent|accept(ed)?|pass(ed)?|sua?|single|(well_)?isolated)(_?(unit|cell))?$/,
  ],
  ['mua', /^(mua?|multi|hash)(_?unit(_activity)?)?$/],
  [
    'noise',
    /^(nois[ey]|art[ei]facts?|(very_)?(bad|poor)|(reject|exclude|discard|fail)(e?d)?|invalid|junk|trash|garbage)(_?(unit|cell))?$|^non_?soma/,
  ],
];
const NO_LABEL = /^(|unsorted|un(labell?|classifi|curat|assign|rat|defin)ed|unknown|none|null|nan|n_?a)$/;
const PHY_CODES: UnitQuality[] = ['noise', 'mua', 'good'];

const flagNamed = (names: string): RegExp =>
  new RegExp(`^((unit|cluster|cell|roi)s?_)?(is_?)?(${names})(_?(unit|cluster|cell|roi)s?)?$`);

/** Columns of true and false: their names, and the labels for true and for false. */
export const FLAGS: [RegExp, Label, Label][] = [
  [flagNamed('noise|noisy|bad|art[ei]fact|reject(ed)?|excluded?|discard(ed)?|invalid'), 'noise', null],
  [flagNamed('valid|included?|keep'), null, 'noise'],
  [flagNamed('mua|multi'), 'mua', null],
  [flagNamed('good|accepted|(pass(ed|es)?|default)_qc|qc_pass(ed)?'), 'good', 'noise'],
  [/^is_?cell$/, 'good', 'noise'],
  [flagNamed('single|sua?|isolated'), 'good', 'mua'],
];

export function qualityOfWord(cell: Cell | undefined): Label {
  const label = typeof cell === 'string' ? words(cell) : '';
  return WORDS.find(([, pattern]) => pattern.test(label))?.[0] ?? null;
}

/** Phy's 3 is unsorted. */
const qualityOfPhyCode: ReadLabel = (cell) => PHY_CODES[Number(cell ?? NaN)] ?? null;

/** The IBL's label is the share of three tests passed. */
export function qualityOfIblLabel(cell: Cell | undefined): Label {
  const label = Number(cell ?? NaN);
  return label > 0.99 ? 'good' : label > 0 ? 'mua' : label === 0 ? 'noise' : null;
}

const isBlank = (cell: Cell | undefined): boolean =>
  typeof cell === 'number' ? Number.isNaN(cell) : NO_LABEL.test(words(cell ?? ''));

function truthOf(cell: Cell | undefined): boolean | undefined {
  const text = String(cell).trim();
  return /^(1|true|yes|y)$/i.test(text) ? true : /^(0|false|no|n)$/i.test(text) ? false : undefined;
}

/** How a column's labels are written, by its name and its cells. `given`: the user says that it tells the quality. */
export function codeOf(field: string, cells: Cell[], given: boolean): ReadLabel {
  const values = [...new Set(cells)].filter((cell) => !isBlank(cell));
  const flag = FLAGS.find(([pattern]) => isNamed(field, pattern));
  if (
    (flag || given) &&
    !isNamed(field, /^cgs$|phy/) &&
    values.every((cell) => truthOf(cell) !== undefined)
  ) {
    const [, yes, no] = flag ?? [null, 'good', 'noise'];
    return (cell) => (truthOf(cell) === undefined ? null : truthOf(cell) ? yes : no);
  }
  if (!values.every((cell) => typeof cell === 'number')) return qualityOfWord;
  // In Steinmetz et al.'s NWB files, 2 or more is good.
  if (field === 'phy_annotations') return (cell) => qualityOfPhyCode(Math.min(Number(cell ?? NaN), 2));
  if (isNamed(field, /^cgs$|(^|_)phy(_|$)/)) return qualityOfPhyCode;
  const inThirds = values.every((cell) => cell <= 1 && Math.abs(3 * cell - Math.round(3 * cell)) < 0.02);
  // A label of just 0 and 1 may be anything, such as a type of cell.
  const isIbl = isNamed(field, /^label$/)
    ? !values.includes(0) || values.some((cell) => cell % 1 > 0)
    : /^ibl_/.test(field);
  if (inThirds && (given || isIbl)) return qualityOfIblLabel;
  return given && values.every((cell) => [0, 1, 2, 3].includes(cell)) ? qualityOfPhyCode : qualityOfWord;
}

/** What to tell of a column's labels: the IBL's meaning, and any that mean nothing to `read`. */
export function labelNotes(column: string, cells: Cell[], read: ReadLabel): string[] {
  if (read === qualityOfIblLabel)
    return ["By the IBL's label, good passes all three tests, mua one or two, and noise none."];
  const unknown = [...new Set(cells)].filter((cell) => !isBlank(cell) && !read(cell)).map(String);
  return read !== qualityOfWord || unknown.length === 0
    ? []
    : [`These labels in ${column} are not good, mua or noise, and count as none: ${listNames(unknown)}.`];
}
