import { type Coverage, findCoverage, totalSeconds } from './coverage.ts';
import type { Guess } from './guesses.ts';
import { findPresence } from './presence.ts';
import { previewSpikes } from './preview.ts';
import { datasetRecipe } from './recipe.ts';
import { resolveRecipe, selectTrials } from './selection.ts';
import type { Session } from './session.ts';
import type { SessionSummary } from './summary.ts';

function gapNotes(coverage: Coverage[]): string[] {
  return coverage
    .filter(({ spans }) => spans.length > 1)
    .map(({ probe, spans }) => {
      const whole = spans[spans.length - 1][1] - spans[0][0];
      return `${probe ?? 'The probe'} has spikes in ${spans.length} separate stretches, for ${totalSeconds(spans).toFixed(0)} of ${whole.toFixed(0)} s. The time between them is taken as not recorded.`;
    });
}

export function summariseSession(session: Session, format: string, guesses: Guess[] = []): SessionSummary {
  const { name, simulated, trials, spikes } = session;
  const coverage = findCoverage(session);
  const seconds = new Map(coverage.map(({ probe, spans }) => [probe, totalSeconds(spans)]));
  const { presence, shares } = findPresence(session, coverage);
  const units = session.units.map((unit, index) => ({
    ...unit,
    presence: shares[index],
    spikeCount: spikes[index].length,
    rate: spikes[index].length / (seconds.get(unit.probe) ?? NaN),
  }));
  const tables = { units, trials, coverage };
  const recipe = resolveRecipe(tables, datasetRecipe.parse({}));
  const notes = [...session.notes, ...gapNotes(coverage)];
  const origins = recipe.align === null ? null : selectTrials(tables, recipe).origins;
  if (origins?.length === 0) {
    notes.push(
      `No spikes lie near ${recipe.align}. Check that spikes and trials are in seconds on one clock.`,
    );
  }
  const preview = { ...previewSpikes(session, coverage, origins?.[origins.length >> 1]), presence };
  const behaviour = session.behaviour.map(({ name, columns, unit, timestamps }) => ({
    name,
    columns,
    unit,
    samples: timestamps.length,
  }));
  const { clock, nativeBinSeconds } = session;
  return {
    kind: 'session',
    name,
    format,
    simulated,
    notes,
    ...tables,
    recipe,
    preview,
    guesses,
    clock,
    nativeBinSeconds,
    behaviour,
    diagnosis: null,
  };
}
