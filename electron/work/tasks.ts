// The work that the user can queue.
import type { ImportChoices } from '../../core/data/source/guesses.ts';
import type { DatasetRecipe } from '../../core/data/selection/recipe.ts';
import type { DecodeSpec } from '../../core/decoding/spec.ts';
import type { FitSpec } from '../../core/ssm/spec.ts';
import type { ApplySpec, SampleSpec } from '../../core/operations/specs.ts';
import type { ProjectSweep } from '../../core/operations/project-sweep.ts';

/** Stored in the project, so that it can be run again. */
export type Task =
  /** `revises` is the source that this reads again, with other choices, and whose test file it keeps. */
  | { kind: 'import'; path: string; choices: ImportChoices; revises?: number; testPath?: string }
  | { kind: 'dataset'; sourceId: number; recipe: DatasetRecipe }
  | { kind: 'fit'; datasetId: number; spec: FitSpec }
  | ({ kind: 'sweep' } & ProjectSweep)
  | { kind: 'apply'; fitId: number; sourceId: number; spec: ApplySpec }
  | { kind: 'sample'; fitId: number; spec: SampleSpec; out: string }
  /** `spikes` names the array of spikes, in an array source. */
  | { kind: 'decode'; sourceId: number; spec: DecodeSpec; spikes?: string; testPath?: string }
  | { kind: 'example'; task: 'session' | 'reaching'; out: string };
