// An autoregression is held as its partial autocorrelations: any values inside (−1, 1) give a stationary one.

/** One step of the Levinson–Durbin recursion: the coefficients of the next higher order. */
const raiseOrder = (coefficients: number[], partial: number): number[] => [
  ...coefficients.map((value, j) => value - partial * coefficients[coefficients.length - 1 - j]),
  partial,
];

const coefficientsOf = (partials: number[]): number[] => partials.reduce(raiseOrder, []);

/** Yule–Walker estimates at lags 1 to `order`, for a series of mean 0. */
export function partialAutocorrelations(series: Float64Array, order: number): number[] {
  const covariance = Array.from({ length: order + 1 }, (_, lag) => {
    let sum = 0;
    for (let i = lag; i < series.length; i++) sum += series[i] * series[i - lag];
    return sum;
  });
  const partials: number[] = [];
  let variance = covariance[0];
  for (let lag = 1; lag <= order; lag++) {
    const predicted = coefficientsOf(partials).reduce(
      (sum, value, j) => sum + value * covariance[lag - 1 - j],
      0,
    );
    const partial = variance > 0 ? (covariance[lag] - predicted) / variance : 0;
    partials.push(partial);
    variance *= 1 - partial * partial;
  }
  return partials;
}

/**
 * A slow process under independent noise has partials that fall off about geometrically. Two of them alone
 * understate its memory, so two more are inferred, each smaller by the first. Other orders are left as they are.
 */
export function withFadingTail(partials: number[]): number[] {
  const [first, second] = partials;
  if (partials.length !== 2 || first <= 0 || second <= 0) return partials;
  return [first, second, second * first, second * first ** 2];
}

/** What the autoregression fails to predict, at each point that has a full past. */
export function innovationsOf(series: Float64Array, partials: number[]): Float64Array {
  const coefficients = coefficientsOf(partials);
  const order = partials.length;
  return series
    .slice(order)
    .map((value, i) =>
      coefficients.reduce((rest, weight, j) => rest - weight * series[order + i - 1 - j], value),
    );
}

/** Runs the autoregression on `shocks`, from rest, and writes it to `series`. */
export function driveInto(series: Float64Array, partials: number[], shocks: Float64Array): void {
  const coefficients = Float64Array.from(coefficientsOf(partials));
  for (let i = 0; i < series.length; i++) {
    let value = shocks[i];
    for (let j = Math.min(coefficients.length, i) - 1; j >= 0; j--)
      value += coefficients[j] * series[i - 1 - j];
    series[i] = value;
  }
}
