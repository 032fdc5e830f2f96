// Angles that wrap, such as a heading. Their steps and means go the short way round.
import type { BehaviourSeries } from '../session/session.ts';
import { rangeOf } from '../values.ts';

/** The values of an angle that wraps run from `least` up to `least + turn`. */
export interface Circle {
  turn: number; // 2π or 360
  least: number;
}

const ANGLE =
  /angle|heading|direction|azimuth|bearing|orientation|phase|theta|yaw|(^|[^a-z])(hd|dir|ang|rad|deg)([^a-z]|$)/i;
const RATE = /vel|speed|accel|rate/i;
const NO_UNIT = /^(|n\.?\/?a\.?|a\.?u\.?|none|unknown|arbitrary.*)$/i;
/** As a share of a turn: rounding may put a value a little outside its circle. */
const SLACK = 0.002;

/** A change, the short way round. */
export const shortWay = (change: number, circle: Circle | null): number =>
  circle ? change - circle.turn * Math.round(change / circle.turn) : change;

export const ontoCircle = (value: number, circle: Circle | null): number =>
  circle ? value - circle.turn * Math.floor((value - circle.least) / circle.turn) : value;

/**
 * The circle of one column of `values` [samples, width], or null if it never wraps. A column that is not called an angle
 * must show it: it fills a turn, and its only long steps are from one end to the other.
 */
export function circleOf(
  values: Float64Array,
  width: number,
  column: number,
  { name, unit }: { name: string; unit: string | null },
): Circle | null {
  const stated = /^rad(ian)?s?$/i.test(unit ?? '')
    ? 2 * Math.PI
    : /^(deg(ree)?s?|°)$/i.test(unit ?? '') && 360;
  const named = ANGLE.test(name) && !RATE.test(name);
  // NWB's writers give metres to any spatial series whose unit was left out.
  if (!stated && !NO_UNIT.test(unit ?? '') && !(named && unit === 'meters')) return null;
  const [least, most] = rangeOf([values], width, column);
  const whole = !values.some((value, at) => at % width === column && Math.abs(value % 1) > 0);
  const turn = stated || (!whole && most - least <= 2 * Math.PI * (1 + 2 * SLACK) ? 2 * Math.PI : 360);
  const start = [0, -turn / 2].find(
    (from) => least >= from - SLACK * turn && most <= from + (1 + SLACK) * turn,
  );
  if (start === undefined) return null;
  let [wraps, long, before] = [0, 0, NaN];
  for (let at = column; at < values.length; at += width) {
    const step = Math.abs(values[at] - before) / turn;
    if (step > 0.75) wraps++;
    else if (step > 0.25) long++;
    if (!Number.isNaN(values[at])) before = values[at];
  }
  const shows = most - least > 0.97 * turn && wraps > 2 && long < wraps / 4;
  const says = (stated || named) && wraps > 0;
  return says || shows ? { turn, least: start } : null;
}

/** [columns] */
export const circlesOf = ({ name, values, columns, unit }: BehaviourSeries): (Circle | null)[] =>
  columns.map((own, column) => circleOf(values, columns.length, column, { name: `${name} ${own}`, unit }));
