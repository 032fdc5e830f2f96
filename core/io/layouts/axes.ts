// Which axis of an array is which. The arrays beside it usually tell, by their lengths.
import { sizeOf } from '../containers/npy.ts';
import { columnOf, holdsNumbers, isColumn, isVector, type Variable } from '../containers/variables.ts';
import { AREA, isNamed, listNames, QUALITY, SPIKES, TIME, TRIALS, UNITS } from '../names.ts';
import type { Reading } from '../reading.ts';
import { plays } from '../roles.ts';

/** `groups` are probes, shanks or tetrodes, each with units of its own. */
export type Axis = 'trials' | 'units' | 'bins' | 'groups';

const BIN_TIMES =
  /^(bin_?(centers|centres|times|edges|starts)|t_?(axis|vec)|time_?(axis|vec|vector|bins?|points)|bins|edges)$/;

const OF_TRIALS =
  /trial|cond|choice|stim|contrast|cue|target|reward|feedback|outcome|response|onset|event|direction|angle/;
/** What a single number, as `n_trials`, may count. */
const COUNTED = { trials: TRIALS, units: /unit|neuron|cell/, bins: /bin/ };

export const isTimeAxis = (item: Variable): boolean =>
  holdsNumbers(item) && sizeOf(item.value.shape) > 1 && plays(item, 'time', TIME, BIN_TIMES);

export const describesUnits = ({ name, field, role }: Variable): boolean =>
  role
    ? ['unit', 'area', 'quality', 'probe'].includes(role)
    : isNamed(name, UNITS) || isNamed(field, AREA, /quality|depths?$|^cids$|^cgs$/);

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
      const axis = (['trials', 'units', 'bins'] as const).find((own) => isNamed(field, COUNTED[own]));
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
    } else if (isColumn(value) && size > 1 && !isNamed(field, SPIKES, QUALITY)) {
      if (item.role === 'condition' || item.role === 'event' || isNamed(name, OF_TRIALS))
        likely.push(sized('trials', [size], name));
    }
  }
  return [...sure, ...likely];
}

/** What an array's own layout says of its axes. */
interface Hints {
  /** Clues that come before those beside the array, and weak ones that come after. */
  own?: Clue[];
  last?: Clue[];
  /** Orders of other axes. */
  more?: Axis[][];
  allowed?: Clue['fits'];
  /** Orders that the preview should try first, while nothing settles it. */
  prefer?: Clue['fits'];
}

/** @param axes in their most usual order */
export function settleAxes(
  reading: Reading,
  { name, shape, axes, others }: { name: string; shape: number[]; axes: Axis[]; others: Variable[] },
  { own = [], last = [], more = [], allowed = () => true, prefer = () => false }: Hints = {},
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
      best: String((left.length > 1 && left.find(prefer)) || left[0]),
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
