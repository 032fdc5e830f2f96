// What is marked in a recording apart from its trials: events that repeat, and labelled intervals.
import type { BinRun } from './counts.ts';

/** An event that may happen any number of times, such as a lick. */
export interface RepeatedEvent {
  name: string;
  times: Float64Array; // [occurrences] seconds on the session's clock, rising
}

/** Stretches of time with a label each, such as bouts or sleep stages. */
export interface LabelledIntervals {
  name: string;
  start: Float64Array; // [intervals] seconds on the session's clock
  stop: Float64Array; // [intervals]
  labels: string[]; // [intervals]
}

export interface SessionMarks {
  repeatedEvents: RepeatedEvent[];
  intervals: LabelledIntervals[];
}

/** The same on a dataset's bins. Each is absent where there are none. */
export interface DatasetMarks {
  /** `bins` [occurrences] counts through all of the dataset's bins, and bin b spans [b, b + 1). */
  repeatedEvents?: { name: string; bins: Float64Array }[];
}

/** @param windows each trial's bins */
export function placeMarks(marks: SessionMarks, windows: BinRun[], binSeconds: number): DatasetMarks {
  const repeatedEvents = marks.repeatedEvents.map(({ name, times }) => ({
    name,
    bins: Float64Array.from(
      windows.flatMap(({ start, row, bins }) =>
        Array.from(times, (time) => (time - start) / binSeconds)
          .filter((bin) => bin >= 0 && bin < bins)
          .map((bin) => row + bin),
      ),
    ),
  }));
  return repeatedEvents.length > 0 ? { repeatedEvents } : {};
}
