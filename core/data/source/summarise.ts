import { spikesWithin } from '../binning/counts.ts';
import { listUnits } from '../selection/checks.ts';
import { datasetRecipe } from '../selection/recipe.ts';
import { resolveRecipe } from '../selection/selection.ts';
import { type SessionTables, tablesOf } from '../selection/tables.ts';
import { eventTimes } from '../selection/windows.ts';
import type { Coverage } from '../session/coverage.ts';
import { diagnose } from '../session/diagnosis.ts';
import { offeredBehaviour, type Session } from '../session/session.ts';
import { ALWAYS, totalSeconds } from '../session/spans.ts';
import { roughly, sentences } from '../values.ts';
import type { Guess } from './guesses.ts';
import { previewSpikes } from './preview.ts';
import { previewSignals } from './signal-preview.ts';
import type { SessionSummary } from './summary.ts';

const MOST_SPIKES = 0.95;

function gapNotes(coverage: Coverage[]): string[] {
  return coverage
    .filter(({ spans }) => spans.length > 1)
    .map(({ probe, spans }) => {
      const whole = spans[spans.length - 1][1] - spans[0][0];
      return `${probe ?? 'The probe'} recorded in ${spans.length} separate stretches, for ${totalSeconds(spans).toFixed(0)} of ${whole.toFixed(0)} s. The time between them is taken as not recorded.`;
    });
}

/** Spikes that the source itself places where nothing was recorded. */
function strayNotes(session: Session): string[] {
  const { length } = session.observed.filter(
    (spans, unit) =>
      spans && spikesWithin(session, unit, spans) < MOST_SPIKES * spikesWithin(session, unit, ALWAYS),
  );
  return sentences(
    length > 0 &&
      `${length} units have many spikes outside the times that the source says they were observed. Those spikes are not used.`,
  );
}

function tableNotes({ units, lapses = [], timeStep }: SessionTables): string[] {
  const unstable = lapses.filter(({ explained }) => !explained).map(({ unit }) => units[unit]);
  return sentences(
    unstable.length > 0 &&
      `Units that appear or vanish during the session are left out of datasets: ${listUnits(unstable)}.`,
    timeStep &&
      `The spike times come in steps of ${roughly(timeStep.seconds, 7)} s, which limits the choice of bins.`,
  );
}

export function summariseSession(session: Session, format: string, guesses: Guess[] = []): SessionSummary {
  const { name, simulated, trials, clock, signals } = session;
  const tables = tablesOf(session);
  const recipe = resolveRecipe(tables, datasetRecipe.parse({}));
  const times = eventTimes(trials, recipe.align).filter(Number.isFinite);
  const focus = recipe.align === null ? undefined : times[times.length >> 1];
  return {
    kind: 'session',
    name,
    format,
    simulated,
    notes: [
      ...session.notes,
      ...(clock === 'session' ? gapNotes(tables.coverage) : []),
      ...strayNotes(session),
      ...tableNotes(tables),
    ],
    guesses,
    ...tables,
    recipe,
    ...(signals
      ? previewSignals(session, signals, tables, focus)
      : previewSpikes(session, tables.coverage, focus)),
    ...(session.repeatedEvents.length > 0 && {
      repeatedEvents: session.repeatedEvents.map(({ name }) => name),
    }),
    behaviour: offeredBehaviour(session).map(({ name, columns, unit, samples }) => ({
      name,
      columns,
      unit,
      samples,
    })),
    diagnosis: diagnose(session),
  };
}
