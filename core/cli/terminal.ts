// What a command is given, what it prints, and how it ends.
import type { Dataset } from '../data/dataset.ts';
import type { JobProgress } from '../operations/operation.ts';
import { roughTime } from '../operations/sweep-spec.ts';
import type { Flags } from '../settings/flags.ts';

/** Those of a command that may write a folder or a project, and of one that must write a folder. */
export type WritingFlags = Flags & { out?: string; project?: string };
export type OutFlags = WritingFlags & { out: string };

/** The command did the rest of its work. */
export const SOME_FAILED = 1;
export const USER_MISTAKE = 2;

const SECONDS_BETWEEN_LINES = 2;

/** Prints to standard error: a line at each new stage, and one every few seconds within it but for a sweep's. */
export function progressPrinter(): (progress: JobProgress) => void {
  let last = { stage: '', at: 0 };
  return ({ stage, fraction, secondsLeft, sweep }) => {
    // A stage may count its own steps, which does not make it a new one.
    const now = { stage: sweep ? stage : stage.replace(/\d+/g, ''), at: performance.now() / 1000 };
    if (now.stage === last.stage && (sweep || now.at - last.at < SECONDS_BETWEEN_LINES)) return;
    last = now;
    const left =
      secondsLeft === null ? '' : ` (${Math.round(100 * fraction)}%, about ${roughTime(secondsLeft)} left)`;
    console.error(stage + left);
  };
}

export function printWarnings(warnings: string[]): void {
  for (const warning of warnings) console.error(`warning: ${warning}`);
}

export function printNotes({ notes, warnings }: Pick<Dataset, 'notes' | 'warnings'>): void {
  for (const note of notes) console.error(`note: ${note}`);
  printWarnings(warnings);
}

/** Rows as lines for a terminal: two columns of text, then numbers. */
export function aligned(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (text: string, column: number): string =>
    column < 2 ? text.padEnd(widths[column]) : text.padStart(widths[column]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}
