// The commands that draw from a saved fit: sample and forecast.
import { resolve } from 'node:path';
import { openSavedFit, savedFitFile } from '../store/saved-fit.ts';
import { forecastReport } from '../views/report/report.ts';
import { scalar, type WritableArray } from '../io/containers/npy.ts';
import { writeNpz } from '../io/containers/npz.ts';
import { runOperation } from '../operations/index.ts';
import { applySpec, forecastSpec, sampleSpec } from '../operations/specs.ts';
import { parseChoices } from '../operations/flags.ts';
import { parseFlags } from '../settings/flags.ts';
import { resultFiles, writeResults } from '../store/folder.ts';
import { type OutFlags, printWarnings } from './terminal.ts';

export async function sample(fit: string, flags: OutFlags): Promise<void> {
  const spec = parseFlags(sampleSpec, flags);
  const saved = openSavedFit(fit);
  const { warnings } = await runOperation({ kind: 'sample', saved, spec, out: flags.out });
  printWarnings(warnings);
  console.log(`Wrote ${resolve(flags.out)}`);
}

export async function forecast(fit: string, source: string, flags: OutFlags): Promise<void> {
  const [ahead, spec] = [parseFlags(forecastSpec, flags), parseFlags(applySpec, flags)];
  const [{ out }, choices] = [flags, parseChoices(flags)];
  const files = resultFiles(
    out,
    ['forecast.html', 'forecast.npz'],
    [source, choices.trials, savedFitFile(fit)],
  );
  const saved = openSavedFit(fit);
  const { dataset, result } = await runOperation({
    kind: 'forecastSource',
    saved,
    source,
    choices,
    spec,
    ahead,
  });
  const { trial, after, steps, actual, warnings } = result;
  const { stateProbability, x, y } = result.forecast;
  const rows = (data: Float64Array): WritableArray => ({ data, shape: [steps, data.length / steps] });
  const happened = new Float64Array(y.mean.length).fill(NaN);
  happened.set(actual.y.subarray(((after - actual.first) * y.mean.length) / steps));

  printWarnings(warnings);
  const arrays = {
    trial: scalar(trial),
    after: scalar(after),
    state_probability: rows(stateProbability),
    x_mean: rows(x.mean),
    x_sd: rows(x.sd),
    y_mean: rows(y.mean),
    y_sd: rows(y.sd),
    y_actual: rows(happened),
  };
  await writeResults(out, {
    'forecast.html': forecastReport(dataset, result, warnings),
    'forecast.npz': (file) => writeNpz(file, arrays),
  });
  console.log(`Forecast ${steps} bins after bin ${after} of trial ${trial}\nWrote ${files.join(' and ')}`);
}
