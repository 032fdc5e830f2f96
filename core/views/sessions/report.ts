import type { LeftOut } from '../../analysis/sessions/pool.ts';
import type { SessionResults } from '../../analysis/sessions/reduce.ts';
import type { PoolSummary } from '../../analysis/sessions/summary.ts';
import { details, element, factList, figureBlock, page, paragraph, section, table } from '../report/page.ts';
import { byReason, eventTable, INDEPENDENCE, scoreTable } from './table.ts';
import {
  courseOverSessions,
  scoresOverSessions,
  statesOverSessions,
  switchesOverSessions,
} from './figures.ts';
import { plainText } from '../plot/style.ts';
import { counted } from '../wording.ts';

/** Only the first models get their curves drawn, and only the first pools their figures, or the page would not open. */
const MOST = { models: 12, curvesOfAnEvent: 1000, pools: 5 };
/** More would push the results out of sight, and go at the end. */
const WARNINGS_ON_TOP = 3;

const title = (text: string): string => element('h3', text);
const stripHeight = (rows: number): number => 200 + 56 * rows;

function leftOutList(leftOut: LeftOut[]): string {
  const items = byReason(leftOut).map(
    ({ reason, sessions }) =>
      `<li><b>${plainText(sessions.map(({ name }) => name).join(', '))}</b>: ${plainText(reason)}</li>`,
  );
  return items.length > 0 ? `<p>Left out:</p><ul>${items.join('')}</ul>` : '';
}

function modelBlock(
  { model, events, counts }: PoolSummary['switching'][number],
  binSeconds: number | null,
): string {
  const figures = [
    ...events.map(
      (event) => figureBlock(switchesOverSessions(event, binSeconds), 380) + leftOutList(event.leftOut),
    ),
    ...(counts.course
      ? [figureBlock(courseOverSessions(model, counts.course), 380) + leftOutList(counts.leftOut)]
      : []),
  ];
  return (
    title(`Switches and states: ${model}`) +
    (events.length > 0 ? table(eventTable(events)) : paragraph('No task event could be tested.')) +
    `<div class="pairs">${figures.map((figure) => `<div>${figure}</div>`).join('\n')}</div>`
  );
}

function resultBlocks({ pool, scores, switching }: PoolSummary): string[] {
  const counts = switching.map((own) => own.counts);
  const drawn = Math.min(MOST.models, Math.ceil(MOST.curvesOfAnEvent / pool.members.length));
  return [
    title('Scores'),
    scores && scores.gains.length > 0
      ? table(scoreTable(scores)) + figureBlock(scoresOverSessions(scores), stripHeight(scores.gains.length))
      : paragraph('There are no held-out scores to compare.'),
    leftOutList(scores?.leftOut ?? []),
    counts.length > 0
      ? title('State counts') + figureBlock(statesOverSessions(counts), stripHeight(counts.length))
      : '',
    leftOutList(counts.flatMap(({ activeStates }) => activeStates.leftOut)),
    ...switching.slice(0, drawn).map((own) => modelBlock(own, pool.binSeconds)),
    switching.length > drawn
      ? paragraph('The other models’ curves are in summary.json, and in the app.')
      : '',
  ];
}

export function sessionsReport(
  summaries: PoolSummary[],
  sessions: SessionResults[],
  warnings: string[],
): string {
  const sections = summaries.map((summary, index) => {
    const { members, name, setup, leftOut } = summary.pool;
    const body =
      index < MOST.pools
        ? [leftOutList(leftOut), ...resultBlocks(summary)]
        : [paragraph('Their results are in summary.json, and in the app.')];
    return section(
      `${counted(members.length, 'session')} (${name})`,
      [
        details(
          'The sessions, and what they share',
          paragraph(members.map((member) => member.name).join(', ')) + factList(Object.entries(setup)),
        ),
        ...body,
      ].join('\n'),
    );
  });
  const none =
    paragraph('No session has results.') + leftOutList(sessions.map((own) => ({ ...own, reason: own.lack })));
  const atEnd = warnings.length > WARNINGS_ON_TOP;
  const ending = atEnd
    ? section('The sessions’ warnings', `<ul>${warnings.map((text) => element('li', text)).join('')}</ul>`)
    : '';
  const simulated = summaries.some(({ pool }) => pool.simulated);
  const allSimulated = simulated && summaries.every(({ pool }) => pool.simulated);
  return page(
    'Across sessions',
    allSimulated,
    [
      ...(simulated && !allSimulated
        ? ['Some sessions are simulated. They are pooled only with each other.']
        : []),
      ...(atEnd
        ? [`The sessions have ${counted(warnings.length, 'warning')}, listed at the end.`]
        : warnings),
    ],
    [summaries.length > 0 ? paragraph(INDEPENDENCE) : none, ...sections, ending].join('\n'),
  );
}
