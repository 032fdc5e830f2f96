// A session's spikes and behaviour, brought onto the same bins.
import { circlesOf } from '../data/binning/angles.ts';
import { resampleBehaviour } from '../data/binning/behaviour.ts';
import { type BinRun, offsetsOf } from '../data/binning/bins.ts';
import { denseCounts, requireRoom } from '../data/binning/counts.ts';
import { binUnits } from '../data/preprocessing/spike-channels.ts';
import { checkedSelection, checkUnits } from '../data/selection/checks.ts';
import { datasetRecipe } from '../data/selection/recipe.ts';
import { usualBin } from '../data/selection/selection.ts';
import { type SessionTables, tablesOf } from '../data/selection/tables.ts';
import { defaultBin, TRIAL_START, TRIAL_STOP, trialStops } from '../data/selection/windows.ts';
import { rowsOfMarks } from '../data/session/bad-trials.ts';
import { noTrials, offeredBehaviour, type Session, type Unit } from '../data/session/session.ts';
import { binSignals } from '../data/session/signals.ts';
import { unite } from '../data/session/spans.ts';
import { sentences, sideBySide } from '../data/values.ts';
import { UserError } from '../errors.ts';
import { range } from '../numerics/matrices.ts';
import { pickKinematics } from './kinematics.ts';
import type { Recording } from './movement.ts';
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
  const { recipe, selection } = checkedSelection(tables, request);

  const begin = Math.max(...series.map(({ timestamps }) => timestamps[0]));
  const end = Math.min(...series.map(({ timestamps }) => timestamps[timestamps.length - 1]));
  const runs: BinRun[] = [];
  const lengths: number[] = [];
  let [rows, reached, overlapping] = [0, -Infinity, 0];
  const { origins } = selection;
  for (const trial of range(origins.length).sort((a, b) => origins[a] - origins[b])) {
    const start = origins[trial] + recipe.window[0];
    const binAt = (time: number): number => (time - start) / binSeconds;
    const before = rows;
    for (const [from, to] of selection.recorded[trial]) {
      // A moment that two windows share could be both trained and tested on.
      const fresh = Math.max(from, Math.ceil(binAt(reached) - 1e-6));
      const first = Math.max(fresh, Math.ceil(binAt(begin) - 0.51));
      const last = Math.min(to, Math.floor(binAt(end) + 0.51));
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
  const onto = { runs, binSeconds, rows };
  const counts = signals
    ? binSignals(signals, indices, onto)
    : denseCounts(binUnits(session, tables, indices, onto), rows);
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
  const binned = series.map((one, k) => resampleBehaviour(one, onto, circles[k]));
  const kinematics = sideBySide(binned, rows);
  const bad = isOne ? rowsOfMarks(session.badTrials ?? []).size : selection.leftOut.bad;
  const notes = sentences(
    ...session.notes,
    signals && `Each unit's mean ${signals.kind} in a bin stands in for its count of spikes.`,
    bad > 0 && `Trials left out, as the source marks them as bad: ${bad}. --good-trials none keeps them.`,
    overlapping > 0 && `Bins left out, as an earlier trial's window holds them too: ${overlapping}.`,
    absent.length > 0 &&
      `Units that ${session.name} lacks, which count as silent there: ${absent.join(', ')}.`,
  );
  const offsets = offsetsOf(runs.map(({ bins }) => bins));
  return {
    fromSession: true,
    name: session.name,
    simulated: session.simulated,
    binSeconds,
    kinematics: series.map(({ name }) => name),
    columns,
    circles: circles.flat(),
    units,
    ...(!signals && { trains: indices.map((unit) => session.spikes[unit] ?? new Float64Array(0)) }),
    block: { N, D: columns.length, counts, kinematics, offsets, times },
    trials: offsetsOf(lengths),
    notes,
  };
}
