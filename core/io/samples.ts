// Quick looks at long arrays, as evidence for guesses.

const LOOK = 20_000;

/** The finite values among at most 20,000, evenly spread. */
export function sampleOf(values: ArrayLike<number>): number[] {
  const step = Math.ceil(values.length / LOOK);
  const sample: number[] = [];
  for (let i = 0; i < values.length; i += step) if (Number.isFinite(values[i])) sample.push(values[i]);
  return sample;
}

export const stepsOf = (values: number[]): number[] => values.slice(1).map((value, i) => value - values[i]);

export const shareOf = <Item>(items: Item[], test: (item: Item) => boolean): number =>
  items.filter(test).length / items.length;

/** Whether the values never fall and mostly rise, as times do. Missing ones are passed over. */
export function rises(values: ArrayLike<number>): boolean {
  const steps = stepsOf(sampleOf(values));
  return steps.every((step) => step >= 0) && shareOf(steps, (step) => step > 0) > 0.5;
}

/** Whether values are whole numbers or texts that repeat, as ids do and times do not. */
export function looksLikeIds(values: ArrayLike<number | string | null>): boolean {
  const sample = Array.isArray(values) ? values.slice(0, LOOK) : sampleOf(values as ArrayLike<number>);
  return (
    sample.every((value) => typeof value !== 'number' || Number.isInteger(value)) &&
    new Set(sample).size < sample.length / 3
  );
}

/** The least and the greatest of values that may be NaN. */
export function rangeOf(arrays: ArrayLike<number>[]): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (const values of arrays) {
    for (let i = 0; i < values.length; i++) {
      if (values[i] < least) least = values[i];
      if (values[i] > most) most = values[i];
    }
  }
  return [least, most];
}
