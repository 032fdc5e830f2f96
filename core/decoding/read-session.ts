// A session's spikes and behaviour, brought onto the same bins.
import { binUnits } from '../data/preprocessing/spike-channels.ts';
import { circlesOf } from '../data/binning/angles.ts';
import { rowsOfMarks } from '../data/session/bad-trials.ts';
import { type BinRun, offsetsOf } from '../data/binning/bins.ts';
import { resampleBehaviour } from '../data/binning/behaviour.ts';
import { checkTrials, checkUnits } from '../data/selection/checks.ts';
import { denseCounts, requireRoom } from '../data/binning/counts.ts';
import { unite } from '../data/session/spans.ts';
import { offeredBehaviour } from '../data/session/deferred.ts';
import { datasetRecipe } from '../data/selection/recipe.ts';
import { resolveRecipe, selectTrials, usualBin } from '../data/selection/selection.ts';
import type { Session, Unit } from '../data/session/session.ts';
import { binSignals } from '../data/session/signals.ts';
import { type SessionTables, tablesOf } from '../data/selection/tables.ts';
import { defaultBin, TRIAL_START, TRIAL_STOP, trialStops } from '../data/selection/windows.ts';
import { UserError } from '../errors.ts';
import { noTrials } from '../io/trials/trials.ts';
import { pickKinematics } from './kinematics.ts';
import { type Recording, sideBySide } from './movement.ts';
import { type DecodeSpec, DECODING_BIN_SECONDS, sessionSettings } from './spec.ts';

const unitName = ({ id, probe }: Unit, manyProbes: boolean): string => (manyProbes ? `${probe} ${id}` : id);

/** The session as one recording, in which its bad trials were not recorded. One with no start lasts from event to event. */
function asOneRecording(session: Session): SessionTables {
  const { trials, badTrials = [], invalid } = session;
  const stops = trialStops(trials);
  const spans = [...rowsOfMarks(badTrials)].map((row): [number, number] => {
    const times = [trials.start[row], stops[row]].every(Number.isFinite)
      ? [trials.start[row], stops[row]]
      : trials.events.map((event) => event.times[row]).filter(Number.isFinite);
    return [Math.min(...times), Math.max(...times)];
  });
  // The trials still tell which silences are the gaps between them.
  const tables = tablesOf({ ...session, invalid: unite([...invalid, ...spans]) });
  return { ...tables, trials: noTrials(), badTrials: undefined };
}

/**
 * It keeps the recorded bins that lie between the behaviour's first sample and its last.
 * @param wanted the units by name, where another source has settled them. One that it lacks is silent.
 */
export function readSession(session: Session, spec: DecodeSpec, wanted?: string[]): Recording {
  const series = pickKinematics(offeredBehaviour(session), spec.kinematics, session.name).map(({ read }) =>
    read(),
  );
  const { signals } = session;
  const unaligned = spec.align === null && spec.until === null;
  const byTrial = session.clock === 'trials' || spec.split === 'trials' || spec.conditions.length > 0;
  const isOne = unaligned && !byTrial;
  // A decoder has no states for an unstable unit to pass for.
  const tables = { ...(isOne ? asOneRecording(session) : tablesOf(session)), lapses: [] };
  const binSeconds =
    spec.binSeconds ??
    (tables.sampling
      ? defaultBin(tables.sampling.seconds, DECODING_BIN_SECONDS)
      : usualBin(tables, DECODING_BIN_SECONDS));
  const whole = unaligned && byTrial && spec.window === null && session.trials.start.some(Number.isFinite);
  const request = datasetRecipe.parse({
    ...sessionSettings.strip().parse(spec),
    binSeconds,
    ...(whole && { align: TRIAL_START, until: TRIAL_STOP }),
  });
  checkUnits(session.units, request);
  const recipe = resolveRecipe(tables, request);
  const selection = selectTrials(tables, recipe);
  checkTrials(tables, recipe, selection);

  const begin = Math.max(...series.map(({ timestamps }) => timestamps[0]));
  const end = Math.min(...series.map(({ timestamps }) => timestamps[timestamps.length - 1]));
  const runs: BinRun[] = [];
  const lengths: number[] = [];
  let [rows, reached, overlapping] = [0, -Infinity, 0];
  for (const trial of [...selection.kept.keys()].sort(
    (a, b) => selection.origins[a] - selection.origins[b],
  )) {
    const start = selection.origins[trial] + recipe.window[0];
    const binAt = (time: number): number => (time - start) / binSeconds;
    const before = rows;
    for (const [from, to] of selection.recorded[trial]) {
      // A moment that two windows share could be both trained and tested on.
      const fresh = Math.max(from, Math.ceil(binAt(reached) - 1e-6));
      const [first, last] = [
        Math.max(fresh, Math.ceil(binAt(begin) - 0.51)),
        Math.min(to, Math.floor(binAt(end) + 0.51)),
      ];
      overlapping += Math.min(to, fresh) - from;
      if (first >= last) continue;
      runs.push({ start: start + first * binSeconds, row: rows, bins: last - first });
      rows += last - first;
      reached = start + last * binSeconds;
    }
    if (rows > before) lengths.push(rows - before);
  }
  if (rows < 2) {
    throw new UserError(
      `${series.map(({ name }) => name).join(' and ')} runs from ${begin.toFixed(1)} to ${end.toFixed(1)} s, where no spikes were recorded in the chosen windows. Check that both are in seconds, on one clock.`,
    );
  }

  const manyProbes = new Set(session.units.map(({ probe }) => probe)).size > 1;
  const indexOf = new Map(selection.units.map((unit) => [unitName(session.units[unit], manyProbes), unit]));
  const units = wanted ?? [...indexOf.keys()];
  const N = units.length;
  requireRoom(rows, N);
  const absent = units.filter((name) => !indexOf.has(name));
  if (absent.length > (signals ? 0 : N / 2)) {
    throw new UserError(
      `${session.name} lacks ${absent.length} of the ${N} units that were trained on. Test on a source with the same units.`,
    );
  }
  const indices = units.map((name) => indexOf.get(name) ?? -1);
  const counts = signals
    ? binSignals(signals, indices, runs, binSeconds, rows)
    : denseCounts(binUnits(session, tables, indices, runs, binSeconds), rows);
  const times = new Float64Array(rows);
  for (const { start, row, bins } of runs)
    for (let bin = 0; bin < bins; bin++) times[row + bin] = start + (bin + 0.5) * binSeconds;

  const columns = series.flatMap(({ name, columns: own, unit }) =>
    own.map((column) => ({
      name: series.length > 1 && !column.includes(name) ? `${name} ${column}` : column,
      unit,
    })),
  );
  const circles = series.map(circlesOf);
  const kinematics = sideBySide(
    series.map((one, k) => resampleBehaviour(one, runs, binSeconds, rows, circles[k])),
    rows,
  );
  const notes = [...session.notes];
  if (signals) notes.push(`Each unit's mean ${signals.kind} in a bin stands in for its count of spikes.`);
  const bad = isOne ? rowsOfMarks(session.badTrials ?? []).size : selection.leftOut.bad;
  if (bad > 0)
    notes.push(`Trials left out, as the source marks them as bad: ${bad}. --good-trials none keeps them.`);
  if (overlapping > 0)
    notes.push(`Bins left out, as an earlier trial's window holds them too: ${overlapping}.`);
  if (absent.length > 0)
    notes.push(`Units that ${session.name} lacks, which count as silent there: ${absent.join(', ')}.`);
  return {
    name: session.name,
    simulated: session.simulated,
    binSeconds,
    kinematics: series.map(({ name }) => name),
    columns,
    circles: circles.flat(),
    units,
    ...(!signals && { trains: indices.map((unit) => session.spikes[unit] ?? new Float64Array(0)) }),
    block: {
      N,
      D: columns.length,
      counts,
      kinematics,
      offsets: offsetsOf(runs.map(({ bins }) => bins)),
      times,
    },
    trials: offsetsOf(lengths),
    notes,
  };
}
