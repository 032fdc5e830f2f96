// What a reader has to work out because no file states it, and how the user overrules it.
import { z } from 'zod';
import { UserError } from '../../errors.ts';
import { ROLE_NAMES } from './inventory.ts';

export const TIME_UNITS = ['s', 'ms', 'us', 'samples'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

const name = z.string().min(1);

/** The user's answers. What is left out is guessed. */
export const importChoices = z
  .strictObject({
    trials: name,
    sampleRate: z.number().positive(),
    spikes: name,
    unitIds: name,
    timeUnit: z.enum(TIME_UNITS),
    axes: name,
    sourceBin: z.number().positive(),
    values: z.enum(['counts', 'rates']),
    trialTable: name,
    trialStart: name,
    trialStop: name,
    events: z.array(name),
    trialTimeUnit: z.enum(TIME_UNITS),
    eventClock: z.enum(['session', 'trial']),
    trialShift: z.number(),
    goodTrials: name,
    gaps: z.enum(['silence', 'unrecorded']),
    unitRows: name,
    trialRows: name,
    sorting: name,
    qualityFrom: name,
    /** By the name of a file, variable or column. */
    roles: z.record(name, z.enum(ROLE_NAMES)),
  })
  .partial();

export type ImportChoices = z.infer<typeof importChoices>;
export type GuessId = keyof ImportChoices;
export type GuessValue = NonNullable<ImportChoices[GuessId]>;

export interface Question {
  question: string;
  flag: string;
  /** What follows the flag, as help shows it. */
  argument: string;
  /** `one` and `several` are taken from a guess's options. On the command line, commas part several. */
  kind: 'file' | 'number' | 'one' | 'several' | 'roles';
}

const ask = (flag: string, argument: string, kind: Question['kind'], question: string): Question => ({
  question,
  flag,
  argument,
  kind,
});

export const QUESTIONS: Record<GuessId, Question> = {
  trials: ask('--trials', 'FILE', 'file', 'Which file holds the trials?'),
  sampleRate: ask('--sample-rate', 'HZ', 'number', 'How many samples were recorded a second?'),
  spikes: ask('--spikes', 'NAME', 'one', 'Which variable or column holds the spikes?'),
  unitIds: ask('--unit-ids', 'NAME', 'one', "Which variable or column holds each spike's unit?"),
  timeUnit: ask('--time-unit', TIME_UNITS.join('|'), 'one', 'What unit are the spike times in?'),
  axes: ask('--axes', 'ORDER', 'one', 'In what order are the axes, as in trials,units,bins?'),
  sourceBin: ask('--source-bin', 'SECONDS', 'number', "How many seconds wide are the source's own bins?"),
  values: ask('--values', 'counts|rates', 'one', 'Do the bins hold counts, or spikes a second?'),
  trialTable: ask('--trial-table', 'NAME', 'one', 'Which table or variable holds the trials?'),
  trialStart: ask('--trial-start', 'NAME', 'one', "Which column is the trial's start?"),
  trialStop: ask('--trial-stop', 'NAME', 'one', "Which column is the trial's end?"),
  events: ask('--events', 'NAMES', 'several', 'Which columns are the times of events?'),
  trialTimeUnit: ask('--trial-time-unit', TIME_UNITS.join('|'), 'one', "What unit are the trials' times in?"),
  eventClock: ask(
    '--event-clock',
    'session|trial',
    'one',
    "Are events timed on the session's clock, or from their trial's start?",
  ),
  trialShift: ask(
    '--trial-shift',
    'SECONDS',
    'number',
    "How many seconds put the trials on the spikes' clock, when added?",
  ),
  goodTrials: ask(
    '--good-trials',
    'NAME',
    'one',
    'Which column tells good trials from bad? With none, all are kept.',
  ),
  gaps: ask(
    '--gaps',
    'silence|unrecorded',
    'one',
    'Are long stretches with no spike silence, or time that was not recorded?',
  ),
  unitRows: ask(
    '--unit-rows',
    'MATCH',
    'one',
    "How do the spikes' unit ids match the rows that describe the units?",
  ),
  trialRows: ask(
    '--trial-rows',
    'MATCH',
    'one',
    "How do the spikes' trial ids match the rows that describe the trials?",
  ),
  sorting: ask('--sorting', 'NAME', 'one', 'Which sorting is read?'),
  qualityFrom: ask('--quality-from', 'NAME', 'one', "What tells the units' quality?"),
  roles: ask(
    '--roles',
    'NAME=ROLE',
    'roles',
    `What is a file, variable or column? A role is one of: ${ROLE_NAMES.join(', ')}.`,
  ),
};

/** The option that means "no such table or column". */
export const NONE = 'none';

export interface Guess extends Question {
  /** Its key in `ImportChoices`. */
  id: GuessId;
  /** What the source shows, in a sentence or two: why it is settled, or why it is not. */
  known: string;
  /** Empty for a number. For a file, the likely ones, though any may be chosen. */
  options: string[];
  /** `found` is settled by the source, and `chosen` by the user. */
  status: 'found' | 'chosen' | 'unsettled';
  /** null while it is unsettled, and for a trials file that is neither there nor needed. */
  value: GuessValue | null;
  /** While it is unsettled, what the preview takes for it. No dataset is built on that. */
  provisional: GuessValue | null;
}

/** An answer as a list of words: a role is "NAME=ROLE". */
export const answerWords = (value: GuessValue | null): string[] =>
  typeof value === 'object' && !Array.isArray(value)
    ? Object.entries(value ?? {}).map((pair) => pair.join('='))
    : [value].flat().map(String);

/** How to answer on the command line: "--time-unit s|ms". */
export function flagUsage({ flag, argument, kind, options }: Guess): string {
  return `${flag} ${kind === 'one' && options.length > 0 ? options.join('|') : argument}`;
}

/** Refuses to go on while a guess is unsettled. */
export function requireSettled(guesses: Guess[]): void {
  const lines = guesses
    .filter(({ status }) => status === 'unsettled')
    .map((guess) => `\n  ${guess.question} ${guess.known} Answer with ${flagUsage(guess)}`);
  if (lines.length === 0) return;
  throw new UserError(
    `The source leaves this open. Answer in its preview, or with the flag:${lines.join('')}`,
  );
}
