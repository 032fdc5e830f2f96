// Which axis of an array is which. The arrays beside it usually tell, by their lengths.
import { AREA, isNamed, listNames, QUALITY, SPIKES, TIME, TRIALS, UNITS } from '../names.ts';
import { sizeOf } from '../containers/npy.ts';
import type { Reading } from '../reading.ts';
import { plays } from '../roles.ts';
import { columnOf, holdsNumbers, isColumn, isVector, type Variable } from '../containers/variables.ts';

/** `groups` are probes, shanks or tetrodes, each with units of its own. */
export type Axis = 'trials' | 'units' | 'bins' | 'groups';

const BIN_TIMES =
  /^(bin_?(centers|centres|times|edges|starts)|t_?(axis|vec)|time_?(axis|vec|vector|bins?|points)|bins|edges)$/;

export const isTimeAxis = (item: Variable): boolean =>
  holdsNumbers(item) && sizeOf(item.value.shape) > 1 && plays(item, 'time', TIME, BIN_TIMES);

export const describesUnits = ({ name, field, role }: Variable): boolean =>
  role
    ? ['unit', 'area', 'quality', 'probe'].includes(role)
    : isNamed(name, UNITS) || isNamed(field, AREA) || isNamed(field, /quality|depths?$|^cids$|^cgs$/);

export interface Clue {
  /** Whether an order of the axes agrees with it. */
  fits: (order: Axis[]) => boolean;
  says: string;
}

const permutations = (axes: Axis[]): Axis[][] =>
  axes.length <= 1
    ? [axes]
    : axes.flatMap((first) =>
        permutations(axes.filter((axis) => axis !== first)).map((rest) => [first, ...rest]),
      );

/** What the variables beside an array say of its axes, the surest first. */
function cluesBeside(shape: number[], others: Variable[]): Clue[] {
  const sized = (axis: Axis, sizes: number[], name: string): Clue => ({
    fits: (order) => sizes.includes(shape[order.indexOf(axis)]),
    says: `${name} gives ${sizes[0]} ${axis}`,
  });
  const [sure, likely]: Clue[][] = [[], []];
  for (const item of others) {
    const { name, field, value } = item;
    const size = sizeOf(value.shape);
    if (value.kind === 'numbers' && size === 1 && isNamed(field, /^(n|num)_?[a-z]+$/)) {
      const axis = isNamed(field, TRIALS)
        ? 'trials'
        : isNamed(field, /unit|neuron|cell/)
          ? 'units'
          : isNamed(field, /bin/)
            ? 'bins'
            : null;
      if (axis) sure.push(sized(axis, [Number(columnOf(value)[0])], name));
    } else if (isTimeAxis(item) && isVector(value)) {
      sure.push(sized('bins', [size, size - 1], name));
    } else if (isTimeAxis(item) && value.shape.length === 2) {
      sure.push({
        fits: (order) => !value.shape.includes(shape[order.indexOf('units')]),
        says: `${name} has no axis of units`,
      });
    } else if (isColumn(value) && size > 1 && describesUnits(item)) {
      sure.push(sized('units', [size], name));
    } else if (isColumn(value) && size > 1 && !isNamed(field, SPIKES) && !isNamed(field, QUALITY)) {
      if (
        item.role === 'condition' ||
        item.role === 'event' ||
        isNamed(
          name,
          /trial|cond|choice|stim|contrast|cue|target|reward|feedback|outcome|response|onset|event|direction|angle/,
        )
      ) {
        likely.push(sized('trials', [size], name));
      }
    }
  }
  return [...sure, ...likely];
}

/**
 * @param axes in their most usual order
 * @param own clues in the array itself, which come first
 * @param more orders of other axes
 * @param prefer orders that the preview should try first, while nothing settles it
 */
export function settleAxes(
  reading: Reading,
  { name, shape, axes, others }: { name: string; shape: number[]; axes: Axis[]; others: Variable[] },
  {
    own = [],
    last = [],
    allowed = () => true,
    prefer = () => false,
    more = [],
  }: Partial<{ more: Axis[][]; own: Clue[]; last: Clue[]; allowed: Clue['fits']; prefer: Clue['fits'] }> = {},
): Axis[] {
  const options = [...permutations(axes), ...more].filter(allowed);
  let left = options;
  const reasons: string[] = [];
  for (const { fits, says } of [...own, ...cluesBeside(shape, others), ...last]) {
    const fitting = left.filter(fits);
    if (fitting.length === 0 || fitting.length === left.length) continue;
    left = fitting;
    reasons.push(says);
  }
  return reading
    .decide('axes', {
      known: `${name} has the shape [${shape.join(', ')}]${reasons.length > 0 ? `, and ${listNames(reasons)}` : ', and nothing beside it tells its axes apart'}.`,
      options: options.map(String),
      best: String(left.length > 1 ? (left.find(prefer) ?? left[0]) : left[0]),
      settled: left.length === 1,
    })
    .split(',') as Axis[];
}

/** What the names of a cell, and of the cells in it, say of their elements. */
export function cluesInNames({ value }: Variable): Clue[] {
  if (value.kind !== 'cell' || !isVector(value)) return [];
  const inner = value.items.find((item) => item.kind === 'cell');
  return [value.of, inner?.of].flatMap((name = '', place) => {
    const axis = isNamed(name, TRIALS) ? 'trials' : isNamed(name, UNITS) ? 'units' : null;
    // In "spikes_by_trial", or "trial_aligned_spikes", the word may be about either axis.
    if (!axis || isNamed(name, SPIKES)) return [];
    return [
      { fits: (order) => order[place] === axis, says: `the name ${name} says that its elements are ${axis}` },
    ];
  });
}
