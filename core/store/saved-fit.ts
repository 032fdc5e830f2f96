// All that it takes to put a fit to work again, and its form as named arrays.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { lengthsOf } from '../data/binning/bins.ts';
import type { Dataset, Inputs, Projection } from '../data/dataset.ts';
import {
  type ArraySelection,
  arraySelection,
  datasetRecipe,
  UNIT_QUALITIES,
} from '../data/selection/recipe.ts';
import { type Frame, frameOf } from '../data/preprocessing/saved-frame.ts';
import type { Unit } from '../data/session/session.ts';
import { currentRecipe } from '../data/stored.ts';
import { UserError } from '../errors.ts';
import { invalid, readTimeline } from '../io/layouts/arrays.ts';
import { scalar, sizeOf, vector, type WritableArray } from '../io/containers/npy.ts';
import type { Npz } from '../io/containers/npz.ts';
import { trialOf } from '../ssm/series.ts';
import { type FitSpec, fitSpec } from '../ssm/spec.ts';
import { type Model, soleReadout, wholeReadout } from '../ssm/model.ts';
import type { FitResults } from './records.ts';
import { type Emissions, EMISSION_FAMILIES } from '../ssm/emissions/families.ts';
import type { Transitions, LawName } from '../ssm/transitions/transitions.ts';
import { stateLabel } from '../views/plot/style.ts';
import type { Recurrence } from '../ssm/transitions/law.ts';

export interface SavedFit {
  /** The source that was fitted. */
  source: string;
  spec: FitSpec;
  model: Model;
  /** [bins, D] The fitted latents, which set how far a sample may stray. */
  x: Float64Array;
  binSeconds: number | null;
  /** The dataset's trials and inputs, which a sample takes over. */
  offsets: Int32Array;
  inputs: Inputs | null;
  /** A digest of each trial that the fit learned from, so that it is never scored as new. */
  learned: string[];
  /** null for an array source. */
  frame: Frame | null;
  /** How an array source was cut down or re-binned, if it was. */
  selection?: ArraySelection;
  /** What the user calls its states, if anything. */
  stateNames?: string[];
}

export function trialDigest(dataset: Dataset, trial: number): string {
  return createHash('sha256').update(trialOf(dataset, trial).y).digest('hex').slice(0, 16);
}

export function savedFit({
  dataset,
  fit,
  origin,
  names,
}: Omit<FitResults, 'analyses' | 'version'>): SavedFit {
  const { name, binSeconds, offsets, inputs, trainingBins, selection } = dataset;
  const { source, learned } = origin ?? {
    source: name,
    learned: [...trainingBins].flatMap((bins, trial) => (bins > 0 ? [trialDigest(dataset, trial)] : [])),
  };
  const frame = frameOf(dataset);
  return {
    source,
    spec: fit.spec,
    model: fit.model,
    x: fit.posterior.x,
    binSeconds,
    offsets,
    inputs,
    learned,
    frame,
    ...(selection && { selection }),
    ...(names && { stateNames: names }),
  };
}

type Arrays = Record<string, WritableArray>;

/** The arrays of a law's parameters, beside those that all laws have. */
interface LawArrays<T> {
  write(transitions: T, K: number): Arrays;
  read(fields: Fields, K: number): Omit<T, keyof Recurrence>;
}

const LAW_ARRAYS: { [Name in LawName]: LawArrays<Transitions<Name>> } = {
  matrix: {
    write: ({ recurrent, G }, K) => ({ recurrent: scalar(Number(recurrent)), G: { data: G, shape: [K, K] } }),
    read: (fields, K) => ({
      kind: 'matrix',
      recurrent: fields.numbers('recurrent')[0] === 1,
      G: fields.numbers('G', K, K),
    }),
  },
  diffusion: {
    write: ({ memory, alpha, beta, kappa, lambda, sigma, fixed }) => ({
      ...Object.fromEntries(
        Object.entries({ memory, alpha, beta, kappa, decay: lambda, sigma }).map(([name, value]) => [
          name,
          scalar(value),
        ]),
      ),
      fixed: vector(fixed.map((name) => (name === 'lambda' ? 'decay' : name))),
    }),
    read(fields) {
      const [alpha, beta, kappa, lambda, sigma] = ['alpha', 'beta', 'kappa', 'decay', 'sigma'].map(
        (name) => fields.numbers(name)[0],
      );
      const memory = fields.parsed('memory', fitSpec.shape.memory);
      const fixed = fields.parsed('fixed', z.array(z.enum(['alpha', 'beta', 'kappa', 'lambda'])), (names) =>
        names.map((name) => (name === 'decay' ? 'lambda' : name)),
      );
      return { kind: 'diffusion', memory, alpha, beta, kappa, lambda, sigma, fixed };
    },
  },
};

function transitionArrays({ K, D, M, transitions }: Model): Arrays {
  const law: LawArrays<Transitions> = LAW_ARRAYS[transitions.kind];
  return {
    law: scalar(transitions.kind),
    initial: vector(transitions.initial),
    gain: { data: transitions.recurrentWeights, shape: [K, D + M] },
    bias: vector(transitions.recurrentBias),
    ...law.write(transitions, K),
  };
}

export const unitArrays = (units: Unit[]): Arrays => ({
  unit_ids: vector(units.map(({ id }) => id)),
  unit_probes: vector(units.map(({ probe }) => probe ?? '')),
  unit_areas: vector(units.map(({ area }) => area ?? '')),
  unit_qualities: vector(units.map(({ quality }) => quality ?? '')),
});

function frameArrays(frame: Frame): Arrays {
  const { recipe, units, projection } = frame;
  return {
    recipe: scalar(JSON.stringify(recipe)),
    ...unitArrays(units),
    ...(frame.signalKind === undefined
      ? { unit_rates: vector(Float64Array.from(frame.units, ({ rate }) => rate)) }
      : { signal_kind: scalar(frame.signalKind) }),
    ...(projection && {
      pca_means: vector(projection.means),
      pca_loadings: { data: projection.loadings, shape: [units.length, projection.varianceExplained.length] },
      pca_variance_explained: vector(projection.varianceExplained),
    }),
  };
}

export function savedFitArrays(saved: SavedFit): Arrays {
  const { source, spec, model, binSeconds, offsets, inputs, learned, frame, selection } = saved;
  const { K, D, M, dynamics } = model;
  const emissions = soleReadout(model);
  return {
    source: scalar(source),
    spec: scalar(JSON.stringify(spec)),
    seed: scalar(spec.seed),
    lengths: vector(lengthsOf(offsets)),
    learned_digests: vector(learned),
    A: { data: dynamics.A, shape: [K, D, D] },
    V: { data: dynamics.V, shape: [K, D, M] },
    b: { data: dynamics.b, shape: [K, D] },
    Q: { data: dynamics.Q, shape: [K, D, D] },
    mu0: vector(dynamics.mu0),
    Sigma0: { data: dynamics.Sigma0, shape: [D, D] },
    emissions: scalar(emissions.family),
    C: { data: emissions.C, shape: [emissions.d.length, D] },
    d: vector(emissions.d),
    used: vector(emissions.used),
    ...Object.fromEntries(
      Object.entries(EMISSION_FAMILIES[emissions.family].parameters).map(([field, name]) => [
        name,
        vector(Reflect.get(emissions, field)),
      ]),
    ),
    ...transitionArrays(model),
    ...(binSeconds !== null && { bin_seconds: scalar(binSeconds) }),
    ...(inputs && {
      u: { data: inputs.values, shape: [offsets[offsets.length - 1], M] },
      input_names: vector(inputs.names),
    }),
    ...(frame && frameArrays(frame)),
    ...(selection && { selection: scalar(JSON.stringify(selection)) }),
  };
}

/** Reads a saved fit's arrays, and refuses any that is absent or does not go with the rest. */
class Fields {
  readonly npz: Npz;

  constructor(npz: Npz) {
    this.npz = npz;
  }

  has(name: string): boolean {
    return this.npz.names.includes(name);
  }

  read(name: string): ReturnType<Npz['read']> {
    if (this.has(name)) return this.npz.read(name);
    throw new UserError(
      `${this.npz.file} has no array "${name}", so it does not hold a whole model. Give the fit.npz that Switchyard wrote.`,
    );
  }

  numbers(name: string, ...shape: number[]): Float64Array {
    const found = this.read(name);
    const values = Float64Array.from(found.data as ArrayLike<number>);
    if (values.length !== sizeOf(shape) || (shape.length > 1 && String(found.shape) !== String(shape)))
      throw invalid(this.npz, name, `has the shape [${found.shape}], and the model needs [${shape}].`);
    if (!values.every(Number.isFinite)) throw invalid(this.npz, name, 'must hold finite numbers alone.');
    return values;
  }

  texts(name: string, length?: number): string[] {
    const texts = Array.from<unknown>(this.read(name).data).map(String);
    if (texts.length === (length ?? texts.length)) return texts;
    throw invalid(this.npz, name, `has ${texts.length} values, and the model needs ${length}.`);
  }

  parsed<Value>(name: string, schema: z.ZodType<Value>, read: (texts: string[]) => unknown = String): Value {
    const texts = this.texts(name);
    try {
      return schema.parse(read(texts));
    } catch {
      throw invalid(this.npz, name, 'is not as Switchyard wrote it. Export the fit again.');
    }
  }

  json<Value>(name: string, schema: z.ZodType<Value>): Value {
    return this.parsed(name, schema, ([text]) => JSON.parse(text));
  }
}

function readTransitions(fields: Fields, K: number, width: number): Transitions {
  const recurrence = {
    initial: fields.numbers('initial', K),
    recurrentWeights: fields.numbers('gain', K, width),
    recurrentBias: fields.numbers('bias', K),
  };
  const kind = fields.parsed('law', z.enum(Object.keys(LAW_ARRAYS) as LawName[]));
  return { ...recurrence, ...LAW_ARRAYS[kind].read(fields, K) };
}

function readModel(fields: Fields): Model {
  const [K = 0, D = 0, M = 0] = fields.read('V').shape;
  const N = fields.read('d').data.length;
  const readout = {
    C: fields.numbers('C', N, D),
    d: fields.numbers('d', N),
    used: Uint8Array.from(fields.numbers('used', N)),
  };
  const family = fields.parsed('emissions', fitSpec.shape.emissions);
  const parameters = Object.entries(EMISSION_FAMILIES[family].parameters).map(([field, name]) => [
    field,
    fields.numbers(name, N),
  ]);
  const emissions: Emissions = { family, ...readout, ...Object.fromEntries(parameters) };
  const dynamics = {
    A: fields.numbers('A', K, D, D),
    V: fields.numbers('V', K, D, M),
    b: fields.numbers('b', K, D),
    Q: fields.numbers('Q', K, D, D),
    mu0: fields.numbers('mu0', D),
    Sigma0: fields.numbers('Sigma0', D, D),
  };
  return {
    K,
    D,
    M,
    transitions: readTransitions(fields, K, D + M),
    dynamics,
    readouts: [wholeReadout(emissions)],
  };
}

function readProjection(fields: Fields, units: number): Projection {
  const channels = fields.read('pca_variance_explained').data.length;
  return {
    means: fields.numbers('pca_means', units),
    loadings: fields.numbers('pca_loadings', units, channels),
    varianceExplained: fields.numbers('pca_variance_explained', channels),
  };
}

function readFrame(fields: Fields): Frame {
  const ids = fields.texts('unit_ids');
  const [probes, areas] = ['unit_probes', 'unit_areas'].map((name) => fields.texts(name, ids.length));
  const quality = z.enum(UNIT_QUALITIES).nullable();
  const qualities = fields.parsed('unit_qualities', z.array(quality).length(ids.length), (labels) =>
    labels.map((label) => label || null),
  );
  const recipe = fields.parsed('recipe', datasetRecipe, ([text]) => currentRecipe(JSON.parse(text)));
  const units = ids.map((id, i) => ({
    id,
    probe: probes[i] || null,
    area: areas[i] || null,
    quality: qualities[i],
  }));
  if (fields.has('signal_kind')) {
    const projection = fields.has('pca_means') && readProjection(fields, ids.length);
    return {
      recipe,
      signalKind: fields.texts('signal_kind', 1)[0],
      units,
      ...(projection && { projection }),
    };
  }
  const rates = fields.numbers('unit_rates', ids.length);
  return {
    recipe,
    units: units.map((unit, i) => ({ ...unit, rate: rates[i] })),
    projection: readProjection(fields, ids.length),
  };
}

/** Reads back, bit for bit, what `savedFitArrays` wrote. */
export function readSavedFit(npz: Npz): SavedFit {
  const fields = new Fields(npz);
  const model = readModel(fields);
  const bins = fields.read('z').data.length;
  const { offsets, binSeconds } = readTimeline(npz, 'z', bins, []);
  const inputs =
    model.M > 0
      ? { values: fields.numbers('u', bins, model.M), names: fields.texts('input_names', model.M) }
      : null;
  const labels = fields.has('state_names') ? fields.texts('state_names') : [];
  const stateNames = labels.map((label, state) => (label === stateLabel(state) ? '' : label));
  return {
    source: fields.texts('source', 1)[0],
    spec: fields.json('spec', fitSpec),
    model,
    // Not yet required to be finite, so that a comparison can still list a fit that broke down.
    x: Float64Array.from(fields.read('x').data as ArrayLike<number>),
    binSeconds,
    offsets,
    inputs,
    learned: fields.texts('learned_digests'),
    frame: fields.has('recipe') ? readFrame(fields) : null,
    ...(fields.has('selection') && { selection: fields.json('selection', arraySelection) }),
    ...(stateNames.some(Boolean) && { stateNames }),
  };
}
