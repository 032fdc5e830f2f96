// What the window asks of the fit or the dataset on show. A utility process holds it and answers, one question at a time.
import { principalComponents } from '../../core/analysis/dynamics/components.ts';
import { type StateDynamics, stateDynamics } from '../../core/analysis/dynamics/linear-dynamics.ts';
import { certaintyOf, trialAlone, trialDetail } from '../../core/analysis/trials/trial-detail.ts';
import { UserError } from '../../core/errors.ts';
import { componentCourses, varianceFigure } from '../../core/views/dataset/components.ts';
import { flowFields } from '../../core/views/dynamics/flow-fields.ts';
import type { DynamicsScene } from '../../core/views/dynamics/latent-plane.ts';
import { modelSamples } from '../../core/views/dynamics/model-samples.ts';
import type { FitResults } from '../../core/store/records.ts';
import type { Run } from '../../core/operations/jobs.ts';
import { type Reach, reachOf } from '../../core/ssm/sampling/reach.ts';
import type { Project } from '../../core/store/project.ts';
import type { Channel, Reply, Request } from '../contract.ts';

type Asked<Kinds extends Channel> = { [Kind in Kinds]: Request<Kind> & { kind: Kind } }[Kinds];
type FitQuestion = Asked<
  'getTrial' | 'getBinValues' | 'getForecast' | 'getStateDynamics' | 'getFlowFields' | 'getSamples'
>;
export type Question = FitQuestion | Asked<'getComponents'>;

export function fitAnswers({ dataset, fit }: FitResults, run: Run): (question: FitQuestion) => unknown {
  const { posterior, model } = fit;
  const { offsets, inputs, trialNumbers } = dataset;
  const paths = { model, offsets, z: posterior.z, x: posterior.x, u: inputs?.values ?? new Float64Array() };
  let known: StateDynamics[] | undefined;
  const states = (): StateDynamics[] => (known ??= stateDynamics(paths));
  let reach: Reach | undefined;
  const sceneOf = ({ names, highlight }: Request<'getSamples' | 'getFlowFields'>): DynamicsScene => ({
    timeline: dataset,
    paths,
    states: states(),
    names,
    highlight,
  });

  return (question) => {
    if ('trial' in question && question.trial >= trialNumbers.length)
      throw new UserError('The dataset has no such trial.');
    switch (question.kind) {
      case 'getTrial':
        return trialDetail(dataset, posterior, question.trial, question.part);
      case 'getBinValues':
        if (question.of === 'certainty') return certaintyOf(posterior);
        if (!posterior.line)
          throw new UserError('Only an irSLDS with more than one state has its states on a line.');
        return posterior.line[question.of];
      case 'getForecast': {
        const { spec } = question;
        const trial = trialNumbers.findIndex((row) => row + 1 === spec.trial);
        return run({
          kind: 'forecast',
          dataset: trial < 0 ? dataset : trialAlone(dataset, trial),
          model,
          reach: (reach ??= reachOf(model, posterior.x)),
          spec,
        });
      }
      case 'getStateDynamics':
        return states();
      case 'getFlowFields': {
        const shown = states().filter(({ state }) => question.states.includes(state));
        return flowFields(sceneOf(question), shown, question.plane, question.trial);
      }
      case 'getSamples':
        return modelSamples(sceneOf(question), question.plane, question.seed, question.align);
    }
  };
}

/** Keeps the components, and not the bins that they came from. */
export function datasetAnswers(
  project: Project,
  id: number,
): (question: Request<'getComponents'>) => Reply<'getComponents'> {
  const components = principalComponents(project.read('dataset', id));
  const dataset = project.readLight('dataset', id);
  const count = components.scores.length / dataset.offsets[dataset.offsets.length - 1];
  return ({ group, align, first }) =>
    count === 0
      ? null
      : {
          count,
          courses: componentCourses(dataset, components, group, first, align),
          variance: varianceFigure(dataset, components),
        };
}
