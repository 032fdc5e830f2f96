// A look at a session's signals, of a size that does not depend on their number.
import { firstFrom } from '../binning/bins.ts';
import { previewRates, shownSpans, unitRows } from './preview.ts';
import type { Session, Signals } from '../session/session.ts';
import { meanInto } from '../session/signals.ts';
import type { Activity, SignalImage } from './summary.ts';
import type { SessionTables } from '../selection/tables.ts';
import { columnMoments } from '../values.ts';

const IMAGE_UNITS = 300;
const IMAGE_POINTS = 400;
const NO_SPIKES = { spikeCount: 0, rate: NaN, presence: NaN };

/** Gives the integral over time of the sum of all units. A missing value counts as its unit's mean. */
function poolSignals(
  { times, values }: Signals,
  units: { mean: number }[],
  seconds: number,
): (start: number, stop: number) => number {
  const before = new Float64Array(times.length + 1);
  times.forEach((_, sample) => {
    before[sample + 1] = units.reduce((sum, { mean }, unit) => {
      const value = values[sample * units.length + unit];
      return sum + (Number.isFinite(value) ? value : mean || 0);
    }, before[sample]);
  });
  return (start, stop) => {
    const first = Math.min(firstFrom(times, start - 1e-6 * seconds), times.length - 1);
    const end = Math.max(first + 1, firstFrom(times, stop - 1e-6 * seconds));
    return ((before[end] - before[first]) / (end - first)) * (stop - start);
  };
}

/** @param focus the close look starts just before it */
export function previewSignals(
  session: Session,
  signals: Signals,
  { coverage, sampling }: SessionTables,
  focus?: number,
): Activity {
  const { times, values } = signals;
  const seconds = sampling?.seconds ?? NaN;
  const { count, mean, variance } = columnMoments(values, session.units.length);
  const spreads = Array.from(count, (n, i) => ({ mean: n > 0 ? mean[i] : NaN, sd: Math.sqrt(variance[i]) }));
  const units = unitRows(session.units, IMAGE_UNITS);
  const columns = { values, width: spreads.length, chosen: [...units] };
  /** Each point is the mean of the samples from its edge, an index, up to the next. */
  const image = (centres: Float64Array, edge: (point: number) => number): SignalImage => {
    const scores = new Float32Array(units.length * centres.length);
    const means = new Float64Array(units.length);
    centres.forEach((_, point) => {
      meanInto(means, columns, edge(point), edge(point + 1));
      units.forEach((unit, row) => {
        scores[row * centres.length + point] = (means[row] - spreads[unit].mean) / (spreads[unit].sd || 1);
      });
    });
    return { units, times: centres, scores };
  };
  const first = Math.max(
    0,
    Math.min(firstFrom(times, (focus ?? -Infinity) - 1), times.length - IMAGE_POINTS),
  );
  const [begin, end] = [times[0] - seconds / 2, times[times.length - 1] + seconds / 2];
  const points = Math.min(IMAGE_POINTS, times.length);
  const step = (end - begin) / points;
  const preview = {
    samples: image(times.slice(first, first + IMAGE_POINTS), (point) => first + point),
    whole: image(
      Float64Array.from({ length: points }, (_, point) => begin + (point + 0.5) * step),
      (point) => firstFrom(times, begin + point * step),
    ),
    ...previewRates(session, shownSpans(session, coverage), poolSignals(signals, spreads, seconds), seconds),
  };
  return { units: session.units.map((unit, i) => ({ ...unit, ...NO_SPIKES, ...spreads[i] })), preview };
}
