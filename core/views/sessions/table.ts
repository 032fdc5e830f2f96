// Results across sessions as tables of text, for the window, the report and the terminal alike.
import { groupsOf } from '../../analysis/sessions/estimates.ts';
import type { LeftOut, Named } from '../../analysis/sessions/pool.ts';
import type { PooledScores } from '../../analysis/sessions/scores.ts';
import type { PooledEvent } from '../../analysis/sessions/switches.ts';
import { estimateText } from './figures.ts';
import { pText } from '../wording.ts';

export const INDEPENDENCE =
  'Intervals and tests take the sessions to be independent. Sessions of one animal, or probes of one session, are less so.';

/** A row of headings, then the rows. */
export type TextTable = string[][];

const exactP = (p: number): string => (p < 0.001 ? '< 0.001' : pText(p));

export const scoreTable = ({ reference, gains }: PooledScores): TextTable => [
  ['Model', `Minus ${reference}, nats/bin (95% interval)`, 'Higher in', 'Sign test p', 'Over models (Holm)'],
  ...gains.map(({ model, mean, higher, sessions, p, pHolm }) => [
    model,
    estimateText(mean),
    `${higher} of ${sessions.length}`,
    exactP(p),
    exactP(pHolm),
  ]),
];

export const eventTable = (events: PooledEvent[]): TextTable => [
  ['Event', 'Null', 'Sessions', 'With their own p ≤ 0.05', 'p over sessions', 'Over events (Holm)'],
  ...events.map(({ event, null: kind, sessions, significant, p, pHolm }) => [
    event,
    kind,
    String(sessions.length),
    String(significant),
    ...[p, pHolm].map((own) => (own === null ? '–' : exactP(own))),
  ]),
];

/** Each reason once, with each of its sessions once. */
export const byReason = (leftOut: LeftOut[]): { reason: string; sessions: Named[] }[] =>
  groupsOf(leftOut, ({ reason }) => reason).map((own) => ({
    reason: own[0].reason,
    sessions: groupsOf(own, ({ id }) => id).map(([{ id, name }]) => ({ id, name })),
  }));
