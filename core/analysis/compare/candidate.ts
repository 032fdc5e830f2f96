// A candidate is a model with all of its settings but the seed: one row of a comparison.
import { type FitSpec, fitSpec, MODEL_LABELS, switches } from '../../ssm/spec.ts';
import { EMISSION_FAMILIES } from '../../ssm/emissions/families.ts';

/** What only an irSLDS has, as it is by default. */
export const IRSLDS_DEFAULTS = {
  memory: 'matrix',
  alpha: null,
  gamma: null,
  kappa: null,
  decay: null,
  keepStates: false,
} as const;

const DEFAULT_STARTS = fitSpec.shape.starts.def.defaultValue;

/** The one spelling of specs that give the same fit. */
export function canonical(spec: FitSpec): FitSpec {
  if (!switches(spec))
    return { ...spec, ...IRSLDS_DEFAULTS, model: 'lds', states: 1, starts: DEFAULT_STARTS };
  return spec.model === 'irslds' ? spec : { ...spec, ...IRSLDS_DEFAULTS };
}

export const fitKey = (spec: FitSpec): string => JSON.stringify(canonical(spec), Object.keys(fitSpec.shape));
export const candidateKey = (spec: FitSpec): string => fitKey({ ...spec, seed: 0 });

export function fitName({ model, states, emissions, memory, alpha, gamma, kappa, decay }: FitSpec): string {
  const fixed = Object.entries({ α: alpha, γ: gamma, κ: kappa, λ: decay });
  return [
    MODEL_LABELS[model],
    model !== 'lds' && `K = ${states}`,
    EMISSION_FAMILIES[emissions].counts && EMISSION_FAMILIES[emissions].label,
    memory === 'path' && 'path',
    ...fixed.map(([name, value]) => typeof value === 'number' && `${name} = ${value}`),
  ]
    .filter(Boolean)
    .join(', ');
}

/** A name that tells the candidate from the `others`. */
export function candidateName(given: FitSpec, others: FitSpec[] = []): string {
  const spec = canonical(given);
  const { latents, keepStates, starts, iterations } = spec;
  const namesakes = others.map(canonical).filter((other) => fitName(other) === fitName(spec));
  const varies = (key: keyof FitSpec): boolean => namesakes.some((other) => other[key] !== spec[key]);
  return [
    fitName(spec),
    latents !== null && `D = ${latents}`,
    keepStates && 'all kept',
    varies('starts') && `starts = ${starts}`,
    varies('iterations') && iterations !== null && `iterations = ${iterations}`,
  ]
    .filter(Boolean)
    .join(', ');
}
