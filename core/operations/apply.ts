// Puts a saved fit to work on the trials of a source.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { lengthsOf } from '../data/binning/bins.ts';
import { countsOf } from '../data/binning/counts.ts';
import type { Dataset, Series } from '../data/dataset.ts';
import { arraysInFrame, sessionInFrame } from '../data/preprocessing/saved-frame.ts';
import { UserError } from '../errors.ts';
import { openNpz } from '../io/containers/npz.ts';
import { onDisk } from '../io/disk/files.ts';
import type { Source } from '../io/source.ts';
import { countActiveStates, heldOutSpans, medianDwell, scoreOf } from '../ssm/fit/summary.ts';
import { type Model, soleReadout } from '../ssm/model.ts';
import { analyse } from './analyse.ts';
import { sourceFields } from './dataset.ts';
import { given, id, job, type OnProgress, operation, type Save, stagesTo } from './operation.ts';
import { fromSource } from './relink.ts';
import { type ApplySpec, applySpec, threading } from './specs.ts';
import { resultsOf } from './stored.ts';
import type { FitResults } from '../store/records.ts';
import { learnedTrials, trialsSharingTime } from './learned-trials.ts';
import { readSavedFit, type SavedFit, savedFit } from '../store/saved-fit.ts';
import { EMISSION_FAMILIES } from '../ssm/emissions/families.ts';

const schema = threading.extend({ saved: given<SavedFit>(), ...sourceFields, spec: applySpec.prefault({}) });
type Request = z.output<typeof schema>;

/** The folder that `fit` wrote stands for its fit.npz. */
export const savedFitFile = (path: string): string =>
  onDisk('read', path, () => statSync(path)).isDirectory() ? join(path, 'fit.npz') : path;

export const openSavedFit = (path: string): SavedFit => readSavedFit(openNpz(savedFitFile(path)));

/** What the model's emissions are of. */
export const observedBy = (model: Model, dataset: Dataset): Series =>
  EMISSION_FAMILIES[soleReadout(model).family].counts ? countsOf(dataset) : dataset;

/** The settings of time that the user gave. */
const changesIn = ({ align, until, window }: ApplySpec): [string, unknown][] =>
  Object.entries({ align, until, window }).filter(([, value]) => value !== null);

function inFrame(source: Source, saved: SavedFit, spec: ApplySpec): Dataset {
  const [{ conditions }, changes] = [spec, changesIn(spec)];
  if (source.kind === 'arrays') {
    if (changes.length > 0)
      throw new UserError('An array source is taken as it is. Choose no events or window.');
    return arraysInFrame(source.arrays, { ...saved.selection, conditions });
  }
  const { session } = source;
  if (!saved.frame) {
    throw new UserError(
      `This fit was saved with an array source, so it knows no units, and ${session.name} is a session of ${session.signals?.kind ?? 'spikes'}. Give an array source with the same channels.`,
    );
  }
  const recipe = { ...saved.frame.recipe, conditions, ...Object.fromEntries(changes) };
  return sessionInFrame(session, { ...saved.frame, recipe });
}

/** A session cut as the fit's own dataset was. null where it cannot be, as then it is not the one that was fitted. */
function asFitted(source: Source, { frame }: SavedFit): Dataset | null {
  try {
    return source.kind === 'session' && frame ? sessionInFrame(source.session, frame) : null;
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}

/** A source's trials on the fit's channels. Its training bins are those of the trials that the fit learned from. */
export async function datasetFor(
  { saved, spec, choices, ...request }: Request,
  onProgress: OnProgress = () => {},
): Promise<Dataset> {
  const source = await (await import('./sources.ts')).usableSource(request.source, choices, onProgress);
  const dataset = inFrame(source, saved, spec);
  const [own, fitted] = [dataset.binSeconds, saved.binSeconds];
  if (own !== null && fitted !== null && Math.abs(own / fitted - 1) > 1e-6) {
    throw new UserError(
      `The fit's bins are ${fitted} s wide, and these are ${own} s. Its dynamics hold for its own bins alone.`,
    );
  }
  const isRecut = changesIn(spec).length + spec.conditions.length > 0;
  const reference = isRecut ? asFitted(source, saved) : dataset;
  const learned = reference ? learnedTrials(reference, saved.learned) : [];
  const seen = reference ? trialsSharingTime(dataset, reference, learned) : [];
  const trainingBins = lengthsOf(dataset.offsets).map((bins, trial) => (seen[trial] ? bins : 0));
  const matching = saved.frame
    ? 'Units were matched by probe, id and area, which gives the same neurons only if both were sorted together.'
    : 'Channels were matched by their order, which is right only if both have the same ones.';
  const stranger = `This source holds no trial of ${saved.source} that the fit learned from, so it may be another recording. ${matching}`;
  const warnings = learned.length > 0 ? dataset.warnings : [...dataset.warnings, stranger];
  return { ...dataset, trainingBins, choices, warnings };
}

async function applyFit(request: Request, onProgress: OnProgress): Promise<FitResults> {
  const begin = stagesTo(onProgress);
  const { spec, model, source, learned, stateNames } = request.saved;
  const dataset = await datasetFor(request, onProgress);
  begin('Labelling and scoring every trial', 0.4);
  const began = performance.now();
  const { applyModel } = await import('../ssm/evaluate/apply.ts');
  const series = observedBy(model, dataset);
  const { posterior, score } = await applyModel(model, series, request);
  const newTrials = (score?.perTrial ?? new Float64Array()).filter(
    (_, trial) => dataset.trainingBins[trial] === 0,
  );
  const seen = dataset.trainingBins.filter(Boolean).length;
  const fit = {
    spec,
    model,
    posterior,
    testPosterior: null,
    heldOut: scoreOf(series, heldOutSpans(dataset), newTrials),
    objective: [],
    converged: true,
    activeStates: countActiveStates(posterior.z, model.K),
    medianDwellBins: medianDwell(posterior.z, dataset),
    secondsPerIteration: 0,
    seconds: (performance.now() - began) / 1000,
    warnings:
      seen > 0
        ? [
            `Trials that the fit learned from are labelled, but not scored: ${seen} of ${dataset.trainingBins.length}.`,
          ]
        : [],
  };
  begin('Analysing the states', 0.9);
  return {
    dataset,
    fit,
    analyses: await analyse.run({ timeline: dataset, states: posterior, seed: spec.seed }),
    origin: { source, learned },
    version: manifest.version,
    names: stateNames,
  };
}

export const apply = operation({
  schema,
  computes: ['labelling', /^dataset\./],
  run: applyFit,
  job: job({
    schema: z.object({ fitId: id, sourceId: id, spec: applySpec }),
    name: () => 'Applying a fit',
    failure: 'The fit could not be applied',
    async run({ fitId, sourceId, spec }, project, onProgress): Promise<Save> {
      const saved = savedFit(resultsOf(project, fitId));
      const result = await fromSource(project, { sourceId }, onProgress, ({ path, choices }) =>
        apply.run({ saved, source: path, choices, spec }, onProgress),
      );
      return (into) => into.addFit(into.addDataset(sourceId, result.dataset), result);
    },
  }),
});
