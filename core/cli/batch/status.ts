import { resolve } from 'node:path';
import type { Flags } from '../../settings/flags.ts';
import { sessionsIn } from './folder.ts';
import { type State, STATES, statesOf } from './state.ts';

/** "3 done, 1 failed". */
export const tally = (sessions: State[]): string =>
  STATES.map((state) => [sessions.filter((own) => own.state === state).length, state])
    .filter(([count]) => count !== 0)
    .map((words) => words.join(' '))
    .join(', ');

export const describeState = ({ name, state, detail }: State & { name: string }): string =>
  `${state.padEnd(11)}${name}${detail && `: ${detail.replace(/\n\s*/g, `\n${' '.repeat(13)}`)}`}`;

export function status(given: string, flags: Flags): void {
  const out = resolve(given);
  const states = statesOf(out, sessionsIn(out));
  if (!flags.json) return console.log([...states.map(describeState), tally(states)].join('\n'));
  const listed = states.map(({ name, path, state, detail, folder, log }) => ({
    name,
    path,
    state,
    detail,
    folder,
    log,
  }));
  console.log(JSON.stringify(listed, null, 2));
}
