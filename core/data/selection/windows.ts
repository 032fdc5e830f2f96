// Where a recipe's trials begin and end, and what it leaves to be chosen.
import { UserError } from '../../errors.ts';
import { binPosition } from '../binning/bins.ts';
import type { TrialEvent, Trials } from '../session/session.ts';
import { median } from '../values.ts';

export const TRIAL_START = 'trial_start';
export const TRIAL_STOP = 'trial_stop';
export const DEFAULT_BIN_SECONDS = 0.02;
const STIMULUS_ONSETS = [/^stimOn_times$/, /^visualStim_times$/, /stim/i, /cue/i];
/** The words of a name such as stim_end_time or cueOff that say that something stops. */
const ENDING =
  /(off(set)?|\b(end(ed)?|stop(ped)?|finish(ed)?|out)|(stim|stimulus|cue)(end|stop))(s|times?)?\b/;
/** A trial with no stop lasts at most this many times the usual time to the next: the rest is a break. */
const LONGEST_TRIAL = 3;

/** Whole bins as seconds, free of rounding noise so that they read well. */
export const binsToSeconds = (bins: number, binSeconds: number): number =>
  Number((bins * binSeconds).toFixed(12)) + 0;

/** Where the source gives no stop, a trial ends as the next begins, and the last is of the usual length. */
export function trialStops({ start, stop }: Trials): Float64Array {
  const starts = [...new Set(start.filter(Number.isFinite))].sort((a, b) => a - b);
  const lengths = new Map(starts.slice(1).map((next, i) => [starts[i], next - starts[i]]));
  const usual = median([...lengths.values()]);
  return stop.map((time, trial) =>
    Number.isFinite(time)
      ? time
      : start[trial] + Math.min(lengths.get(start[trial]) ?? usual, LONGEST_TRIAL * usual),
  );
}

/** The events that can begin or end a window: those that ever happen, and the trial's own start and stop. */
export function alignEvents(trials: Trials): TrialEvent[] {
  return [
    ...trials.events,
    { name: TRIAL_START, times: trials.start },
    { name: TRIAL_STOP, times: trialStops(trials) },
  ].filter(({ times }) => times.some(Number.isFinite));
}

const isEnding = (name: string): boolean =>
  ENDING.test(
    name
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .replace(/[^a-z]/gi, ' ')
      .toLowerCase(),
  );

/**
 * The stimulus onset, or else the first event that ends nothing, of those that most trials have; null in a session
 * with no trials.
 */
export function defaultEvent(trials: Trials): string | null {
  const events = alignEvents(trials);
  const usual = events.filter(({ times }) => 2 * times.filter(Number.isFinite).length >= times.length);
  const offered = (usual.length > 0 ? usual : events).map(({ name }) => name);
  const names = offered.some((name) => !isEnding(name)) ? offered.filter((name) => !isEnding(name)) : offered;
  return (
    STIMULUS_ONSETS.flatMap((pattern) => names.filter((name) => pattern.test(name)))[0] ?? names[0] ?? null
  );
}

/** [trials] The times of an event. With none, the one continuous trial is at 0. */
export function eventTimes(trials: Trials, name: string | null): Float64Array {
  if (name === null) return Float64Array.of(0);
  const events = alignEvents(trials);
  const event = events.find((candidate) => candidate.name === name);
  if (event) return event.times;
  throw new UserError(
    events.length === 0
      ? `This session has no trials, so it cannot be aligned to "${name}". Leave the events out to fit it as one continuous recording.`
      : `This session has no event "${name}". Align to one of: ${events.map((other) => other.name).join(', ')}.`,
  );
}

/** The bin nearest the default that is made of whole steps of the source's times, if it has such steps. */
export function defaultBin(step: number | null, wanted = DEFAULT_BIN_SECONDS): number {
  return step ? binsToSeconds(Math.max(1, Math.round(wanted / step)), step) : wanted;
}

/** Counts cannot be split, so a dataset's bins must be made of whole bins of the source. */
export function requireWholeBins(binSeconds: number, windowStart: number, native: number): void {
  const settings = { bin: binSeconds, "window's start": windowStart };
  for (const [what, seconds] of Object.entries(settings)) {
    const bins = binPosition(seconds, native);
    if (Number.isInteger(bins)) continue;
    const near = [Math.floor(bins), Math.ceil(bins)].filter((count) => what !== 'bin' || count > 0);
    throw new UserError(
      `The source comes in bins of ${native} s, so the ${what} must be a whole number of them, and ${seconds} s is not. Use ${near.map((count) => binsToSeconds(count, native)).join(' or ')} s.`,
    );
  }
}
