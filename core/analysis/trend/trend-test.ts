// Whether a series has a trend, or only wanders. The statistic is a likelihood ratio of the slowest cosines, averaged
// over many trends and many kinds of noise. Its p is the largest under any of those kinds, so none has to be estimated.
import { range } from '../../numerics/matrices.ts';
import { columnsOf, rowsOf, setProduct } from '../../numerics/product.ts';
import { seededRandom } from '../../numerics/random.ts';
import { DRAWS, monteCarloP } from '../monte-carlo.ts';
import { autoregression, nullSpectra, slowCosines, spectrumOf, type Spectrum } from './slow-noise.ts';
import { inner } from './splines.ts';

// The weights and sizes below decide which trends are found most easily. The test's level does not depend on them.

/**
 * The shortest that a step's side and a plateau may be, in trials and as a share of the session. Counts are whole
 * numbers, so a few odd trials, or a short stay at one count, would match a shorter one closely.
 */
const SHORTEST = { step: { trials: 18, share: 0.05 }, plateau: { trials: 40, share: 0.2 } };

type Curve = (at: number) => number;

/** Trends of one shape, over the session from 0 to 1: a line, an arch, and a bump, a step or a plateau anywhere. */
function shapesFor(trials: number): { weight: number; curves: Curve[] }[] {
  const fits = (length: number, least: { trials: number; share: number }): boolean =>
    length + 1e-9 >= Math.max(least.trials / trials, least.share);
  const steps = range(40)
    .map((i) => i / 40)
    .filter((edge) => fits(Math.min(edge, 1 - edge), SHORTEST.step));
  const edges = range(23).map((i) => (i + 1) / 24);
  const plateaus = edges.flatMap((from) =>
    edges.filter((to) => fits(to - from, SHORTEST.plateau)).map((to) => [from, to]),
  );
  return [
    { weight: 0.2, curves: [(at) => at] },
    { weight: 0.2, curves: [(at) => (at - 0.5) ** 2, (at) => Math.cos(2 * Math.PI * at)] },
    { weight: 0.4, curves: range(9).map((i) => (at) => Math.exp(-0.5 * ((at - i / 8) / 0.15) ** 2)) },
    { weight: 0.2, curves: steps.map((edge) => (at) => Number(at > edge)) },
    {
      weight: 0.2,
      curves: plateaus.map(
        ([from, to]) =>
          (at) =>
            Number(at > from && at < to),
      ),
    },
  ];
}

/** The variance of a shape's size, over that of its estimate. */
const SHAPE_VARIANCE = 50;
/** The noise around a shape is white, or else an autoregression with this corner. */
const AROUND_SHAPE = { white: 0.75, corner: 12 };

/** Smooth trends of any other shape: so many of the slowest cosines, with so many times the variance of the rest. */
const SMOOTH = { weight: 0.3, cosines: [3, 4, 5, 6], variances: [30, 300] };

/** The weight of a noise that is not of the longest memory. Such noise is seldom mistaken for a trend. */
const FASTER_WEIGHT = 0.03;

/** A kind of noise, alone or around a trend of any one of some shapes. */
interface Hypothesis {
  precision: Float64Array; // [cosines]
  weights: number[]; // [shapes]
  /** [shapes, cosines] A shape explains the square of the coefficient along its direction. Noise alone has one, of zeros. */
  directions: Float64Array;
}

const precisionOf = (spectrum: Spectrum): Float64Array => spectrum.map((variance) => 1 / variance);

function plain(spectrum: Spectrum, weight: number): Hypothesis {
  return {
    precision: precisionOf(spectrum),
    weights: [weight],
    directions: new Float64Array(spectrum.length),
  };
}

/** @param shapes each with its coefficients [cosines] */
function shaped(
  spectrum: Spectrum,
  weight: number,
  shapes: { weight: number; shape: Float64Array }[],
): Hypothesis {
  const precision = precisionOf(spectrum);
  const directions = shapes.flatMap(({ shape }) => {
    const direction = shape.map((value, j) => value * precision[j]);
    const norm = Math.sqrt(inner(direction, shape) * (1 + 1 / SHAPE_VARIANCE));
    return Array.from(direction, (value) => value / norm);
  });
  return {
    precision,
    weights: shapes.map((own) => (weight * own.weight) / Math.sqrt(1 + SHAPE_VARIANCE)),
    directions: Float64Array.from(directions),
  };
}

/** By squaring, which is several times as quick as `**`. */
function wholePower(base: number, exponent: number): number {
  let power = 1;
  for (let bits = exponent, square = base; bits > 0; bits >>= 1, square *= square)
    if (bits & 1) power *= square;
  return power;
}

/**
 * [series] The weighted density of each series' direction, up to a constant. A ratio of two is blind to the series' scale.
 * @param coefficients [series, cosines]
 */
function densities(hypotheses: Hypothesis[], coefficients: Float64Array): Float64Array {
  const cosines = hypotheses[0].precision.length;
  const series = coefficients.length / cosines;
  const squares = coefficients.map((value) => value * value);
  const [mixture, whole] = range(2).map(() => new Float64Array(series));
  for (const { precision, weights, directions } of hypotheses) {
    const along = new Float64Array(weights.length * series);
    setProduct(whole, rowsOf(precision, cosines), columnsOf(squares, cosines), 1, series, cosines);
    setProduct(
      along,
      rowsOf(directions, cosines),
      columnsOf(coefficients, cosines),
      weights.length,
      series,
      cosines,
    );
    for (let shape = 0, at = 0; shape < weights.length; shape++) {
      for (let i = 0; i < series; i++, at++)
        mixture[i] += weights[shape] / wholePower(Math.sqrt(whole[i] - along[at] * along[at]), cosines);
    }
  }
  return mixture;
}

function testFor(trials: number): (series: Float64Array) => number {
  const cosines = slowCosines(trials);
  const transform = (series: Float64Array): Float64Array =>
    Float64Array.from(cosines, (cosine) => inner(cosine, series));
  const shapes = shapesFor(trials).flatMap(({ weight, curves }) =>
    curves.map((curve) => ({
      weight: weight / curves.length,
      shape: transform(Float64Array.from(range(trials), (i) => curve((i + 0.5) / trials))),
    })),
  );
  const smooth = SMOOTH.cosines.flatMap((count) =>
    SMOOTH.variances.map((variance) => spectrumOf(trials, (_, j) => (j < count ? variance : 1))),
  );
  const white = spectrumOf(trials, () => 1);
  const trends = [
    shaped(white, AROUND_SHAPE.white, shapes),
    shaped(autoregression(trials, AROUND_SHAPE.corner), 1 - AROUND_SHAPE.white, shapes),
    ...smooth.map((spectrum) => plain(spectrum, SMOOTH.weight / smooth.length)),
  ];
  const { slowest, others } = nullSpectra(trials);
  const noises = [...slowest.map((one) => plain(one, 1)), ...others.map((one) => plain(one, FASTER_WEIGHT))];
  const logRatios = (coefficients: Float64Array): Float64Array => {
    const without = densities(noises, coefficients);
    return densities(trends, coefficients).map((density, i) => Math.log(density / without[i]));
  };

  // Each quantile of the statistic, under the noise that makes it largest.
  const shocks = new Float64Array(DRAWS * cosines.length).map(seededRandom(0).normal);
  const worst = [...slowest, ...others]
    .map((spectrum) =>
      logRatios(shocks.map((shock, at) => shock * Math.sqrt(spectrum[at % cosines.length]))).sort(),
    )
    .reduce((most, own) => most.map((quantile, d) => Math.max(quantile, own[d])));

  return (series) => {
    const coefficients = transform(series);
    const norm = Math.sqrt(inner(coefficients, coefficients));
    return norm < 1e-6 ? 1 : monteCarloP(logRatios(coefficients.map((value) => value / norm))[0], worst);
  };
}

/** The draws depend on the number of trials alone, so the fits of a dataset share them. */
const tests = new Map<number, (series: Float64Array) => number>();

/** @param series [trials] in the order of the session, on a scale of about 1 */
export function trendP(series: Float64Array): number {
  const test = tests.get(series.length) ?? testFor(series.length);
  tests.set(series.length, test);
  return test(series);
}
