// Moves one default at a time, on the real recordings that are present.
//   npm run bench -- defaults [PATTERN]
import { datasetRecipe } from '../../core/data/selection/recipe.ts';
import { STRENGTH } from '../../core/ssm/priors.ts';
import { runOperation } from '../../core/operations/index.ts';
import { fit, perBin } from '../unit/ssm/helpers.ts';
import { RECORDINGS } from './real-data.ts';
import { table } from './report.ts';

const vary = (part, name, values) =>
  values.map((value) => [`${name} ${value}`, { [part]: { [name]: value } }]);
const CHANGES = [
  ['defaults', {}],
  ...vary('spec', 'latents', [4, 12]),
  ...vary('recipe', 'components', [10, 30]),
  ...vary('recipe', 'binSeconds', [0.01, 0.04]),
  ...vary('prior', 'flow', [5, 500]),
  ...vary('prior', 'noise', [1, 100]),
  ...vary('prior', 'recurrentWeights', [1]),
  ...vary('prior', 'sticky', [500]),
].filter(([name]) => new RegExp(process.argv[2] ?? '').test(name));

const defaults = { ...STRENGTH };
const recordings = RECORDINGS.slice(0, 3);
const row = table(
  'An irSLDS: held-out nats a bin (gain over an LDS), and median dwell in bins',
  'Change',
  ...recordings.map(([name]) => name),
);
for (const [name, change] of CHANGES) {
  Object.assign(STRENGTH, defaults, change.prior);
  const cells = [];
  for (const [, path, recipe] of recordings) {
    const dataset = await runOperation({
      kind: 'dataset',
      source: path,
      recipe: datasetRecipe.parse({ ...recipe, ...change.recipe }),
    });
    const run = (model) =>
      fit(dataset, { emissions: 'gaussian', latents: 8, ...change.spec, model }, { threads: undefined });
    const [switching, linear] = [await run('irslds'), await run('lds')];
    cells.push(
      `${perBin(switching).toFixed(2)} (+${(perBin(switching) - perBin(linear)).toFixed(2)}), ${switching.medianDwellBins}`,
    );
  }
  row(name, ...cells);
}
