// Results across sessions as tables of text, for the window, the report and the terminal alike.
import { groupsOf } from '../../analysis/sessions/estimates.ts';
import type { LeftOut } from '../../analysis/sessions/pool.ts';
import type { PooledScores } from '../../analysis/sessions/scores.ts';
import type { PooledEvent } from '../../analysis/sessions/switches.ts';
import type { Link, TextTable } from '../entry.ts';
import { counted, estimateText, listed, pText, sentences } from '../wording.ts';

export const INDEPENDENCE =
  'Intervals and tests take the sessions to be independent. Sessions of one animal, or probes of one session, are less so.';

const exactP = (p: number): string => (p < 0.001 ? '< 0.001' : pText(p));

/** A row of headings, then the rows. */
export const scoreTable = ({ reference, gains }: PooledScores): string[][] => [
  ['Model', `Minus ${reference}, nats/bin (95% interval)`, 'Higher in', 'Sign test p', 'Over models (Holm)'],
  ...gains.map(({ model, mean, higher, sessions, p, pHolm }) => [
    model,
    estimateText(mean),
    `${higher} of ${sessions.length}`,
    exactP(p),
    exactP(pHolm),
  ]),
];

export const eventTable = (model: string, events: PooledEvent[], untested: string[] = []): TextTable => ({
  title: 'Events',
  caption: sentences(
    `The switches of ${model}.`,
    untested.length > 0 && `No session could test ${listed(untested, 'or')}.`,
  ),
  columns: ['Event', 'Null', 'Sessions', 'With their own p ≤ 0.05', 'p over sessions', 'Over events (Holm)'],
  rows: events.map(({ event, null: kind, sessions, significant, p, pHolm }) => [
    event,
    kind,
    String(sessions.length),
    String(significant),
    ...[p, pHolm].map((own) => (own === null ? '–' : exactP(own))),
  ]),
  words: [0, 1],
});

/** Each reason once, with each of its sessions once. There is no table where nothing was left out. */
export function leftOutTables(...lists: LeftOut[][]): TextTable[] {
  const sessionsIn = (leftOut: LeftOut[]): Link[] =>
    groupsOf(leftOut, ({ id }) => id).map(([{ id, name }]) => ({ text: name, to: id }));
  const rows = groupsOf(lists.flat(), ({ reason }) => reason).map((own) => [sessionsIn(own), own[0].reason]);
  const heading = `Left out, in whole or in part: ${counted(sessionsIn(lists.flat()).length, 'session')}`;
  return rows.length > 0
    ? [{ title: 'Left out', heading, minor: true, columns: [], rows, words: [0, 1] }]
    : [];
}
