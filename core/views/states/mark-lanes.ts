// A recording's repeated events and labelled intervals, as a lane each under its states.
import type { LayoutAxis, Shape } from 'plotly.js';
import { firstFrom } from '../../data/binning/bins.ts';
import { boutsOf, type DatasetMarks } from '../../data/session/marks.ts';
import type { Drawn, YAxis } from '../plot/panels.ts';
import { GREY, INK, plainText, rowAxis } from '../plot/style.ts';
import type { TrialTime } from '../plot/trial-time.ts';
import { axisHolder } from '../plot/traces.ts';

export interface Lane {
  name: string;
  isEvent: boolean;
  /** [start, stop] in the trial's bins. An event's two are the same. */
  spans: [number, number][];
}

const LONGEST_NAME = 24;
/** Of a lane's height, either way from its middle. */
const REACH = 0.36;

/**
 * Every lane, with its marks between two places in a trial.
 * @param offset the trial's first row in the dataset
 */
export function lanesOf(
  { repeatedEvents = [], intervals = [] }: DatasetMarks,
  offset: number,
  from: number,
  to: number,
): Lane[] {
  const within = (place: number): number => Math.min(Math.max(place - offset, from), to);
  return [
    ...repeatedEvents.map(({ name, bins }): Lane => {
      const own = bins.subarray(firstFrom(bins, offset + from), firstFrom(bins, offset + to));
      return { name, isEvent: true, spans: Array.from(own, (place) => [place - offset, place - offset]) };
    }),
    ...intervals.flatMap(boutsOf).map(({ name, spans }): Lane => {
      const cut = spans.map(([start, stop]): [number, number] => [within(start), within(stop)]);
      return { name, isEvent: false, spans: cut.filter(([start, stop]) => start < stop) };
    }),
  ];
}

/** Lane i has its middle at y = i, from the top down. */
export function laneAxis(lanes: Lane[]): Partial<LayoutAxis> {
  const names = lanes.map(({ name }) =>
    name.length > LONGEST_NAME ? `…${name.slice(1 - LONGEST_NAME)}` : name,
  );
  return rowAxis(names.map(plainText), { ticks: '', fixedrange: true });
}

/** Ticks for events and bars for intervals. Colour belongs to the states. */
export function drawLanes(lanes: Lane[], time: TrialTime, yaxis: YAxis): Drawn {
  const shapes = lanes.map(({ isEvent, spans }, lane): Partial<Shape> => {
    const [upper, lower] = [lane - REACH, lane + REACH];
    const piece = ([start, stop]: number[]): string =>
      isEvent
        ? `M${time.x(start)},${upper}V${lower}`
        : `M${time.x(start)},${upper}H${time.x(stop)}V${lower}H${time.x(start)}Z`;
    // An outline keeps a bout in sight that is narrower than a pixel.
    const style = isEvent
      ? { line: { color: INK, width: 0.75 } }
      : { fillcolor: GREY, fillrule: 'nonzero' as const, line: { color: GREY, width: 0.3 } };
    return { type: 'path', yref: yaxis, path: spans.map(piece).join(''), ...style };
  });
  return { data: [axisHolder(yaxis)], shapes: shapes.filter(({ path }) => path) };
}

/** Says what the lanes show. */
export function lanesCaption(lanes: Lane[]): string {
  const kinds = [
    lanes.some(({ isEvent }) => isEvent) && 'ticks mark events',
    lanes.some(({ isEvent }) => !isEvent) && 'grey bars mark labelled intervals',
  ];
  return `Under the states, ${kinds.filter(Boolean).join(' and ')}, as the source gives them.`;
}
