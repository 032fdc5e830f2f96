// The rows of a CSV or TSV file, scanned as bytes: a table of spikes has tens of millions. Papa Parse, which makes a string
// of every cell, takes four times as long (1.1 s against 0.3 s for 6 million spikes), and reads only the header.
import { basename } from 'node:path';
import { UserError } from '../../errors.ts';
import { checkArraySize, fileSize, type Progress, readInto } from '../disk/files.ts';
import type { Cell, Column } from './table.ts';

/** The UTF-8 bytes of a table. */
export interface TableText {
  /** How messages call it. */
  label: string;
  size: number;
  /** Fills `buffer` from a place, and gives the part that there were bytes for. */
  read: (position: number, buffer: Buffer) => Buffer;
}

export const textInFile = (path: string): TableText => ({
  label: basename(path),
  size: fileSize(path),
  read: (position, buffer) => readInto(path, position, buffer),
});

export function textInMemory(label: string, text: string): TableText {
  const bytes = Buffer.from(text);
  return {
    label,
    size: bytes.length,
    read: (position, buffer) => buffer.subarray(0, bytes.copy(buffer, 0, position)),
  };
}

export interface Layout {
  delimiter: string;
  /** Of each column, for messages. */
  names: string[];
  /** The rows to pass over: titles and the header. */
  skip: number;
  /** The fewest cells that a row may have. */
  least: number;
  /** About how many bytes a row has. */
  rowBytes: number;
}

export const MISSING = /^(|nan|na|n\/a|#n\/a|null|none|<na>|-|–|—)$/i;
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const BOOLEAN = /^(true|false)$/i;
const INFINITE = /^[+-]?inf(inity)?$/i;
/** With a comma, this is either a decimal or a number in the thousands. */
const GROUPED = /^[+-]?[1-9]\d{0,2},\d{3}$/;
/** Thousands set apart by one mark, and any decimals by another: 7,735.3, 7.735,3 or 1 234. */
const GROUPED_DECIMAL = /^[+-]?\d{1,3}([,.\s'’])\d{3}(\1\d{3})*(?!\1)[,.]\d+$/;
const GROUPED_WHOLE = /^[+-]?\d{1,3}(([,.])\d{3}(\2\d{3})+|([\s'’]\d{3})+)$/;
const TOTAL = /^((grand )?totals?|sum|mean|average):?$/i;
const CHUNK_BYTES = 2 ** 24;
const MAX_CELLS = 400_000_000;
const MAX_TEXT_CELLS = 100_000_000;
const MAX_DISTINCT_TEXTS = 4_000_000;
const [LF, CR, SPACE, QUOTE, COMMA, MINUS, POINT, ZERO] = Buffer.from('\n\r ",-.0');
const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** NaN for a missing value, and null for text. */
export function parseNumber(cell: string): number | null {
  if (MISSING.test(cell) || INFINITE.test(cell)) return NaN;
  if (BOOLEAN.test(cell)) return Number(cell.length === 4);
  let plain = cell.normalize('NFKC').replace('−', '-');
  if (GROUPED_DECIMAL.test(plain)) plain = plain.replace(/[,.\s'’](?=.*[,.])/g, '');
  else if (GROUPED_WHOLE.test(plain)) plain = plain.replace(/[,.\s'’]/g, '');
  plain = plain.replace(',', '.');
  return NUMBER.test(plain) ? Number(plain) : null;
}

/** One pass over a file. A column of text holds indices into `texts`. */
class Scan {
  columns: Float64Array[];
  rows = 0;
  /** Up to the last row that is not blank. */
  filledRows = 0;
  /** Whether a column that was taken for numbers has text, so that the pass must be made again. */
  foundText = false;
  readonly texts = new Map<string, number>();
  /** Per column, a cell such as 1,234, and whether another cell shows that commas are decimal. */
  readonly doubtful: string[] = [];
  readonly decimalComma: Uint8Array;
  #line = 0;
  readonly #file: string;
  readonly #layout: Layout;
  readonly #isText: Uint8Array;

  constructor(file: string, layout: Layout, isText: Uint8Array, capacity: number) {
    [this.#file, this.#layout, this.#isText] = [file, layout, isText];
    this.decimalComma = new Uint8Array(isText.length);
    this.columns = layout.names.map(() => new Float64Array(capacity));
  }

  #refuse(problem: string): UserError {
    return new UserError(`Row ${this.#line + 1} of ${this.#file} ${problem}`);
  }

  #grow(): void {
    const capacity = Math.ceil(1.5 * this.rows) + 16;
    checkArraySize(8 * capacity, `A column of ${this.#file}`);
    if (this.rows * this.columns.length >= MAX_CELLS) {
      throw new UserError(`${this.#file} has over ${MAX_CELLS} cells, which is the limit. Split it.`);
    }
    this.columns = this.columns.map((column) => {
      const grown = new Float64Array(capacity);
      grown.set(column);
      return grown;
    });
  }

  /** The value of a cell that is not a plain number in a column of numbers. */
  #convert(cell: string, column: number): number {
    if (this.#isText[column]) {
      if (MISSING.test(cell)) return NaN;
      const index = this.texts.get(cell) ?? this.texts.size;
      if (index === MAX_DISTINCT_TEXTS) {
        throw this.#refuse(
          `passes the limit of ${MAX_DISTINCT_TEXTS} different texts. Check that "${this.#layout.names[column]}" holds only numbers.`,
        );
      }
      if (index === this.texts.size) this.texts.set(cell, index);
      return index;
    }
    const value = parseNumber(cell);
    if (value === null) [this.#isText[column], this.foundText] = [1, true];
    else if (GROUPED.test(cell)) this.doubtful[column] ??= cell;
    else if (/,\d*(e[+-]?\d+)?$/i.test(cell) && !GROUPED_WHOLE.test(cell)) this.decimalComma[column] = 1;
    return value ?? NaN;
  }

  /** Where a quoted cell ends, after its closing quote; -1 if that is past `end`. */
  #closeQuote(bytes: Buffer, start: number, end: number): number {
    for (let at = start + 1; at < end; at++) {
      if (bytes[at] === QUOTE && bytes[++at] !== QUOTE) return at;
    }
    return -1;
  }

  /**
   * Reads whole rows from bytes whose last, before `end`, ends a line.
   * @returns where the first row that it could not finish starts
   */
  feed(bytes: Buffer, begin: number, end: number): number {
    const { skip, least, names } = this.#layout;
    const delimiter = this.#layout.delimiter.charCodeAt(0);
    const [isText, width] = [this.#isText, names.length];
    let at = begin;
    while (at < end) {
      if (this.rows === this.columns[0].length) this.#grow();
      const { columns, rows } = this;
      const [rowStart, wanted] = [at, this.#line >= skip];
      let cells = 0;
      let filled = 0;
      for (let byte = delimiter; byte === delimiter; at++, cells++) {
        const start = at;
        if (bytes[at] === MINUS) at++;
        let value = 0;
        let digits = -at;
        for (; (byte = bytes[at]) >= ZERO && byte <= ZERO + 9; at++) value = value * 10 + (byte - ZERO);
        digits += at;
        const mark = byte;
        let decimals = 0;
        if (mark === POINT || (mark === COMMA && delimiter !== COMMA)) {
          decimals = -++at;
          for (; (byte = bytes[at]) >= ZERO && byte <= ZERO + 9; at++) value = value * 10 + (byte - ZERO);
          decimals += at;
        }
        const isPlain =
          (byte === delimiter || byte === LF || byte === CR) &&
          digits > 0 &&
          decimals < POWERS.length &&
          (mark !== COMMA || delimiter === COMMA || this.decimalComma[cells] === 1);
        if (isPlain && isText[cells] === 0) {
          columns[cells][rows] = (bytes[start] === MINUS ? -value : value) / POWERS[decimals];
          filled = cells + 1;
          continue;
        }
        for (at = start; bytes[at] === SPACE && delimiter !== SPACE;) at++;
        const quoted = bytes[at] === QUOTE;
        if (quoted && (at = this.#closeQuote(bytes, at, end)) < 0) return rowStart;
        while ((byte = bytes[at]) !== delimiter && byte !== LF && byte !== CR) at++;
        let cell = wanted && at > start ? bytes.toString('utf8', start, at).trim() : '';
        if (quoted && wanted) {
          if (!cell.endsWith('"')) throw this.misplacedQuote();
          cell = cell.slice(1, -1).replaceAll('""', '"').trim();
        }
        if (cell !== '' && (cell !== '-' || width === 1)) filled = cells + 1;
        if (cells < width) columns[cells][rows] = cell === '' ? NaN : this.#convert(cell, cells);
      }
      if (bytes[at - 1] === CR && bytes[at] === LF) at++;
      // With one column, a blank line is a missing value.
      if (wanted && (filled > 0 || width === 1)) {
        if (filled > width || (cells < least && filled > 0)) {
          throw this.#refuse(`has ${cells} cells, and the header has ${width}. Mend or delete that row.`);
        }
        for (; cells < width; cells++) columns[cells][rows] = NaN;
        this.rows++;
        if (filled > 0) this.filledRows = this.rows;
      }
      this.#line++;
    }
    return at;
  }

  misplacedQuote(): UserError {
    return this.#refuse('has a misplaced quote, or is over 16 MiB long. Mend it, or save the table again.');
  }
}

function scanFile(text: TableText, layout: Layout, isText: Uint8Array, progress?: Progress): Scan {
  const total = text.size;
  const capacity = Math.min(
    Math.ceil((1.1 * total) / layout.rowBytes),
    Math.floor(MAX_CELLS / Math.max(2, isText.length)),
  );
  const scan = new Scan(text.label, layout, isText, capacity);
  const buffer = Buffer.allocUnsafeSlow(Math.min(total, CHUNK_BYTES) + 2);
  for (let position = 0; position < total && !scan.foundText;) {
    const { length } = text.read(position, buffer.subarray(0, -2));
    buffer.fill(LF, length, length + 2);
    // The last byte may be half of a line's end.
    const lineEnd = Math.max(buffer.lastIndexOf(LF, length - 1), buffer.lastIndexOf(CR, length - 2));
    const end = position + length >= total ? length + 1 : lineEnd + 1;
    const begin = position === 0 && buffer.toString('utf8', 0, 3) === '\ufeff' ? 3 : 0;
    const used = scan.feed(buffer, begin, end);
    if (used <= begin) throw scan.misplacedQuote();
    position += used;
    progress?.(Math.min(1, position / total));
  }
  return scan;
}

/** A column is numbers if every cell is one or is missing, and text otherwise. */
export function readColumns(text: TableText, layout: Layout, progress?: Progress): Column[] {
  const isText = new Uint8Array(layout.names.length);
  let scan = scanFile(text, layout, isText, progress);
  while (scan.foundText) scan = scanFile(text, layout, isText, progress);
  if (scan.filledRows * isText.filter(Boolean).length > MAX_TEXT_CELLS) {
    throw new UserError(
      `${text.label} has over ${MAX_TEXT_CELLS} cells of text, which is the limit. Put the units' labels in a table of their own.`,
    );
  }
  const texts = [...scan.texts.keys()];
  const lastLabel = isText[0] ? texts[scan.columns[0][scan.filledRows - 1]] : undefined;
  if (lastLabel && TOTAL.test(lastLabel)) {
    throw new UserError(`The last row of ${text.label} is a "${lastLabel}" of the others. Delete it.`);
  }
  return scan.columns.map((all, column) => {
    const values = all.subarray(0, scan.filledRows);
    if (isText[column]) {
      const cells: Cell[] = [];
      for (const index of values) cells.push(index >= 0 ? texts[index] : null);
      return cells;
    }
    if (scan.doubtful[column] && !scan.decimalComma[column]) {
      throw new UserError(
        `In column "${layout.names[column]}" of ${text.label}, "${scan.doubtful[column]}" could have a decimal comma or a thousands separator. Save the table with decimal points and no separators.`,
      );
    }
    return values;
  });
}
