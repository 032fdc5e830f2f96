// Which units and trials a recipe keeps. The app's form and the dataset builder both ask here.
import { UserError } from '../errors.ts';
import { type Coverage, sharedSpans, type Spans, spansWithin } from './coverage.ts';
import { binCount, recordedBins } from './bins.ts';
import type { DatasetRecipe } from './recipe.ts';
import type { TrialEvent, Trials, Unit } from './session.ts';

/** The tables that a selection needs. A `SessionSummary` is one. */
export interface SessionTables {
  units: Unit[];
  trials: Trials;
  coverage: Coverage[];
}

export interface TrialSelection {
  /** Rows of the trials table. A session with no trials has one continuous trial, row 0. */
  kept: number[];
  /** [kept] The time of the align event on the session's clock; 0 for a continuous trial. */
  origins: number[];
  /** How many trials were left out, each under the first reason that applies. */
  leftOut: { byCondition: number; noEvent: number; notRecorded: number };
}

/** A recipe that leaves nothing to be chosen. `align` stays null in a session with no trials. */
export type ResolvedRecipe = DatasetRecipe & { window: [number, number] };

const TRIAL_START = 'trial_start';
const STIMULUS_ONSETS = [/^stimOn_times$/, /^visualStim_times$/, /stim(?!.*off)/i, /cue/i];
const DEFAULT_WINDOW = [-0.5, 1.5] as const;

/** The events that trials can be aligned to: those that ever happen, and the start of the trial. */
export function alignEvents(trials: Trials): TrialEvent[] {
  return [...trials.events, { name: TRIAL_START, times: trials.start }].filter(({ times }) =>
    times.some(Number.isFinite),
  );
}

function findAlignEvent(trials: Trials, name: string | null): TrialEvent | null {
  const events = alignEvents(trials);
  if (name === null) {
    const onsets = STIMULUS_ONSETS.flatMap((pattern) => events.filter((event) => pattern.test(event.name)));
    return onsets[0] ?? events[0] ?? null;
  }
  const event = events.find((candidate) => candidate.name === name);
  if (event) return event;
  throw new UserError(
    events.length === 0
      ? `This session has no trials, so it cannot be aligned to "${name}". Leave the align event out to fit it as one continuous recording.`
      : `This session has no event "${name}". Align to one of: ${events.map((other) => other.name).join(', ')}.`,
  );
}

/** Whether a unit's area and quality pass. */
export function hasWantedLabels(unit: Unit, { areas, qualities }: DatasetRecipe): boolean {
  return (
    (areas === null || (unit.area !== null && areas.includes(unit.area))) &&
    (unit.quality === null || qualities.includes(unit.quality))
  );
}

/**
 * The indices of the units kept. A dataset takes rates inside its training windows, so with a summary's
 * whole-session rates the count is an estimate.
 */
export function selectUnits(units: (Unit & { rate: number })[], recipe: DatasetRecipe): number[] {
  return units.flatMap((unit, index) =>
    hasWantedLabels(unit, recipe) && unit.rate > 0 && unit.rate >= recipe.minRate ? [index] : [],
  );
}

/** When all the units with the recipe's areas and qualities were being recorded. */
export function recordedSpans({ units, coverage }: SessionTables, recipe: DatasetRecipe): Spans {
  const wanted = units.filter((unit) => hasWantedLabels(unit, recipe));
  return sharedSpans(coverage, wanted.length > 0 ? wanted : units);
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** About 2 s around the event, cut to what was recorded on a typical trial; or the whole recording. */
function defaultWindow(event: TrialEvent | null, spans: Spans, binSeconds: number): [number, number] {
  const [before, after] = DEFAULT_WINDOW;
  const extents = (event ? [...event.times].filter(Number.isFinite) : [0]).flatMap((time) => {
    const parts = event ? spansWithin(spans, time + before, time + after) : spans;
    // The neighbouring trials' stretches may reach into the window too.
    const own = event ? parts.filter(([start, stop]) => start <= time + binSeconds && time <= stop) : [];
    const used = own.length > 0 ? own : parts;
    return used.length > 0 ? [[used[0][0] - time, used[used.length - 1][1] - time]] : [];
  });
  if (extents.length === 0) return [before, after];
  // Whole bins from the event, free of rounding noise so that the window reads well.
  const [start, stop] = [0, 1].map((side) => {
    const bins = Math.round(median(extents.map((extent) => extent[side])) / binSeconds - 1e-6);
    return Number((bins * binSeconds).toFixed(9));
  });
  return stop - start > 1.5 * binSeconds ? [start, stop] : [before, after];
}

/** Fills in the align event and the window. Throws a `UserError` for an event that the session lacks. */
export function resolveRecipe(tables: SessionTables, recipe: DatasetRecipe): ResolvedRecipe {
  const event = findAlignEvent(tables.trials, recipe.align);
  const window = recipe.window ?? defaultWindow(event, recordedSpans(tables, recipe), recipe.binSeconds);
  return { ...recipe, align: event?.name ?? null, window };
}

/** Throws a `UserError` for an event or condition that the session lacks, or a window that holds no bins. */
export function selectTrials(tables: SessionTables, recipe: DatasetRecipe): TrialSelection {
  const { trials } = tables;
  const { align, window, binSeconds } = resolveRecipe(tables, recipe);
  const filters = recipe.conditions.map(({ name, values }) => {
    const condition = trials.conditions.find((candidate) => candidate.name === name);
    if (condition) return (trial: number) => values.includes(condition.values[trial]);
    const names = trials.conditions.map((other) => other.name).join(', ');
    throw new UserError(
      `This session has no condition "${name}". ${names ? `Choose from: ${names}.` : 'It has none to select trials by.'}`,
    );
  });
  const spans = recordedSpans(tables, recipe);
  const bins = binCount(window, binSeconds);
  const selection: TrialSelection = {
    kept: [],
    origins: [],
    leftOut: { byCondition: 0, noEvent: 0, notRecorded: 0 },
  };
  (findAlignEvent(trials, align)?.times ?? Float64Array.of(0)).forEach((origin, trial) => {
    if (!filters.every((passes) => passes(trial))) selection.leftOut.byCondition++;
    else if (!Number.isFinite(origin)) selection.leftOut.noEvent++;
    else if (recordedBins(spans, origin + window[0], binSeconds, bins).length === 0) {
      selection.leftOut.notRecorded++;
    } else {
      selection.kept.push(trial);
      selection.origins.push(origin);
    }
  });
  return selection;
}
