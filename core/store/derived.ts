// A fit as either backend reads it back, and what each comparison takes of it.
import { countParameters } from '../ssm/model.ts';
import type { ScoredFit } from '../analysis/compare/comparison.ts';
import type { Side } from '../analysis/compare/fit-pair.ts';
import type { SessionFit } from '../analysis/sessions/reduce.ts';
import { setupOf } from '../analysis/sessions/setup.ts';
import type { Timeline } from '../data/dataset.ts';
import { sum } from '../numerics/dense.ts';
import type { DatasetScores, LightDataset, LightFit, Values } from './records.ts';

/** It holds no bins but the states. */
export interface StoredFit extends Omit<Values['fit'], 'fit'> {
  fit: Pick<LightFit, 'spec' | 'model' | 'heldOut' | 'activeStates' | 'seconds' | 'warnings'> & {
    posterior: Pick<LightFit['posterior'], 'z'>;
  };
  dataset: Timeline & Pick<LightDataset, 'simulated' | 'recipe' | 'signalKind' | 'inputs' | 'warnings'>;
  /** null for a fit that was only applied. */
  scores: DatasetScores | null;
}

export const scoredFit = (
  { fit, origin, version, scores }: StoredFit,
  id: number,
  name: string,
): ScoredFit => ({
  id,
  name,
  version,
  spec: fit.spec,
  states: fit.model.K,
  latents: fit.model.D,
  parameters: countParameters(fit.model),
  z: Uint8Array.from(fit.posterior.z),
  perTrial: Array.from(fit.heldOut?.perTrial ?? []),
  data: scores?.heldOut ?? null,
  applied: origin !== undefined,
});

export const sideOf = (
  {
    fit,
    analyses,
    origin,
    stateNames,
  }: Pick<StoredFit, 'fit' | 'analyses' | 'origin'> & Pick<Side, 'stateNames'>,
  name: string,
): Side => ({
  name,
  z: fit.posterior.z,
  analyses,
  stateNames,
  emissions: fit.spec.emissions,
  perTrial: origin ? null : (fit.heldOut?.perTrial ?? null),
});

/** Nothing for a fit that was only applied. The version is part of the setup, so two engines' fits are never pooled. */
export function sessionFit(
  { fit, analyses, version, dataset, scores }: StoredFit,
  reading: number,
): SessionFit | [] {
  if (!scores) return [];
  const { spec, heldOut, activeStates } = fit;
  const baselines = scores.heldOut?.baselines ?? [];
  return {
    reading,
    setup: { ...setupOf(dataset, spec.emissions), 'version of Switchyard': version },
    binSeconds: dataset.binSeconds,
    fold: scores.fold,
    data: {
      digest: scores.digest,
      lineage: scores.lineage,
      bins: sum(scores.heldOut?.bins ?? []),
      baselines: baselines.map(({ name, perTrial }) => ({ name, logLikelihood: sum(perTrial) })),
    },
    fit: { spec, heldOut, activeStates },
    analyses,
  };
}
