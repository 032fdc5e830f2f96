// The emission families: what is known of each without the engine, so that the window can import it.
// A family's inference, M-step and sampler are in the file of its name, and are listed in emissions.ts.

interface FamilyFacts {
  label: string;
  /** Whether it is of raw counts, so that its score is a probability. Otherwise that is a density. */
  counts: boolean;
  /** Whether y = C x + d + Gaussian noise, so that an LDS has an exact E-step and each channel a noise floor. */
  linearGaussian: boolean;
  /** Whether the loadings C have a Gaussian prior. */
  shrinksLoadings: boolean;
  /** E y, where the linear predictor c · x + d is Gaussian with this mean and variance. */
  mean: (predictor: number, variance: number) => number;
  /** The parameters [N] that it has beside C and d, each with the name of its array in fit.npz. */
  parameters: Record<string, string>;
}

const logNormalMean = (predictor: number, variance: number): number => Math.exp(predictor + variance / 2);

export const EMISSION_FAMILIES = {
  /** y_t ~ N(C x_t + d, diag(obsVar)). */
  gaussian: {
    label: 'Gaussian',
    counts: false,
    linearGaussian: true,
    shrinksLoadings: false,
    mean: (predictor: number): number => predictor,
    parameters: { obsVar: 'obs_var' },
  },
  /** y_t ~ Poisson(exp(C x_t + d)). */
  poisson: {
    label: 'Poisson',
    counts: true,
    linearGaussian: false,
    shrinksLoadings: true,
    mean: logNormalMean,
    parameters: {},
  },
  /** y_t has the mean μ = exp(C x_t + d), and the variance μ + dispersion μ². */
  'negative-binomial': {
    label: 'Negative binomial',
    counts: true,
    linearGaussian: false,
    shrinksLoadings: true,
    mean: logNormalMean,
    parameters: { dispersion: 'dispersion' },
  },
} satisfies Record<string, FamilyFacts>;

export type FamilyName = keyof typeof EMISSION_FAMILIES;
export const FAMILY_NAMES = Object.keys(EMISSION_FAMILIES) as FamilyName[];

/** The parameters of N channels of one family, given D regressors. */
export type Emissions<Name extends FamilyName = FamilyName> = {
  [Each in Name]: {
    family: Each;
    C: Float64Array; // [N, D]
    d: Float64Array; // [N]
    /** [N] 0 for a channel that is constant or repeats another. It counts neither as evidence nor in a score. */
    used: Uint8Array;
  } & Record<keyof (typeof EMISSION_FAMILIES)[Each]['parameters'], Float64Array>;
}[Name];
