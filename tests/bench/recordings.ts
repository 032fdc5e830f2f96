// The models side by side on a simulated session and on the real recordings in ../shared/data, where they are present.
//   npm run bench -- recordings [PATTERN]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { summariseAnalyses } from '../../core/analysis/analyse.ts';
import { datasetRecipe } from '../../core/data/selection/recipe.ts';
import { fitSpec } from '../../core/ssm/spec.ts';
import { runOperation } from '../../core/operations/index.ts';
import { perBin } from '../unit/ssm/helpers.ts';
import { RECORDINGS } from './real-data.ts';
import { table } from './report.ts';

const folder = mkdtempSync(join(tmpdir(), 'switchyard-bench-'));
const SOURCES = [
  [
    'Simulated session',
    (await runOperation({ kind: 'simulate', task: 'session', seed: 0, out: join(folder, 'session') })).path,
    {},
  ],
  ...RECORDINGS,
].filter(([name]) => new RegExp(process.argv[2] ?? '').test(name));
const MODELS = {
  rSLDS: { model: 'rslds' },
  'irSLDS, matrix': {},
  'irSLDS, path': { memory: 'path' },
};

const row = table(
  'Gaussian fits of up to 8 states',
  'Source',
  'Model',
  'D',
  'Active states',
  'Median dwell (bins)',
  'Gain over an LDS (nats a bin)',
  'Spline R²',
  'Largest fall',
  'Time',
);
for (const [source, path, recipe] of SOURCES) {
  const dataset = await runOperation({ kind: 'dataset', source: path, recipe: datasetRecipe.parse(recipe) });
  const run = (spec) =>
    runOperation({
      kind: 'fit',
      dataset,
      spec: fitSpec.parse({
        emissions: 'gaussian',
        latents: /Simulated|Maze/.test(source) ? 4 : 8,
        skipVerdict: true,
        ...spec,
      }),
    });
  const linear = perBin((await run({ model: 'lds' })).fit);
  for (const [name, spec] of Object.entries(MODELS)) {
    const { fit, analyses } = await run(spec);
    const { r2 } = summariseAnalyses(analyses).stateCounts;
    const fall = Math.max(
      0,
      ...fit.objective.slice(1).map((value, i) => (fit.objective[i] - value) / Math.abs(value)),
    );
    row(
      source,
      name,
      fit.model.D,
      fit.activeStates,
      fit.medianDwellBins,
      (perBin(fit) - linear).toFixed(3),
      r2?.toFixed(2) ?? '',
      fall && fall.toExponential(0),
      `${fit.seconds.toFixed(0)} s`,
    );
  }
}
rmSync(folder, { recursive: true });
