// Every real recording in ../shared/data must fit to a finite score: with each emission family, on three seeds and two folds.
// A lone trial has no folds, so it holds out two lengths of its end. The exit code is 1 if any fit fails.
//   npm run bench -- every-recording [PATTERN [FIT_SETTINGS_AS_JSON]]
// PATTERN is matched against a row's start, such as "worm.npz | gaussian | 0 | 1".
import { datasetRecipe } from '../../core/data/selection/recipe.ts';
import { FAMILY_NAMES } from '../../core/ssm/emissions/families.ts';
import { fitSpec } from '../../core/ssm/spec.ts';
import { runOperation } from '../../core/operations/index.ts';
import { perBin } from '../unit/ssm/helpers.ts';
import { EVERY_RECORDING } from './real-data.ts';
import { table, time } from './report.ts';

const pattern = new RegExp(process.argv[2] ?? '');
const settings = JSON.parse(process.argv[3] ?? '{}');

async function datasetOf({ path, recipe, choices }, fold) {
  const build = (split) =>
    runOperation({
      kind: 'dataset',
      source: path,
      choices,
      recipe: datasetRecipe.parse({ ...recipe, ...split }),
    });
  const first = await build({});
  return fold === 0 ? first : build(first.trainingBins.length > 1 ? { fold } : { holdout: 0.4 });
}

const row = table(
  'Every recording',
  'Source',
  'Emissions',
  'Seed',
  'Fold',
  'Active states',
  'Held out (nats a bin)',
  'Bits per spike',
  'Processor time',
);
let [fits, failures] = [0, 0];
for (const seed of [0, 1, 2]) {
  for (const fold of [0, 1]) {
    for (const recording of EVERY_RECORDING) {
      for (const emissions of recording.signals ? ['gaussian'] : FAMILY_NAMES) {
        const cells = [recording.name, emissions, seed, fold];
        if (!pattern.test(cells.join(' | '))) continue;
        fits++;
        try {
          const dataset = await datasetOf(recording, fold);
          const began = process.cpuUsage();
          const spec = fitSpec.parse({ ...settings, emissions, seed });
          const { fit } = await runOperation({ kind: 'fit', dataset, spec, threads: 1 });
          const bits = fit.heldOut.coSmoothing?.bitsPerSpike.toFixed(3) ?? '';
          row(
            ...cells,
            fit.activeStates,
            perBin(fit).toFixed(4),
            bits,
            time(process.cpuUsage(began).user / 1e6),
          );
        } catch (error) {
          failures++;
          row(...cells, '', `Failed: ${error.message}`, '', '');
        }
      }
    }
  }
}
console.log(`\n${fits - failures} of ${fits} fits gave a finite score.`);
if (failures > 0) process.exitCode = 1;
