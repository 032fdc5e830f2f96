// The commands that start from a fit.npz: apply, sample and forecast.
import { join, resolve } from 'node:path';
import { forecastReport } from '../views/report/report.ts';
import { scalar, type WritableArray } from '../io/containers/npy.ts';
import { writeNpz } from '../io/containers/npz.ts';
import { datasetFor, openSavedFit, savedFitFile } from '../operations/apply.ts';
import { refuseWritingInto } from '../store/paths.ts';
import { runOperation } from '../operations/index.ts';
import { reachOf } from '../ssm/sampling/reach.ts';
import { applySpec, forecastSpec, sampleSpec } from '../operations/specs.ts';
import { parseChoices, parseThreads } from '../operations/flags.ts';
import { type Flags, parseFlags } from '../settings/flags.ts';
import { refuseReplacing, writeResults } from '../store/folder.ts';
import { printWarnings, progressPrinter } from './progress.ts';
import { ResultFolder } from './results.ts';

export async function apply(fit: string, path: string, flags: Flags): Promise<void> {
  const [spec, choices, threads] = [parseFlags(applySpec, flags), parseChoices(flags), parseThreads(flags)];
  const folder = new ResultFolder(path, flags, savedFitFile(fit));
  const saved = openSavedFit(fit);
  const results = await runOperation(
    { kind: 'apply', saved, source: path, spec, choices, threads },
    progressPrinter(),
  );
  await folder.fill(results.dataset, async () => results);
}

export async function sample(fit: string, flags: Flags): Promise<void> {
  const spec = parseFlags(sampleSpec, flags);
  const saved = openSavedFit(fit);
  const { warnings } = await runOperation({ kind: 'sample', saved, spec, out: String(flags.out) });
  printWarnings(warnings);
  console.log(`Wrote ${resolve(String(flags.out))}`);
}

export async function forecast(fit: string, path: string, flags: Flags): Promise<void> {
  const [spec, trials, choices] = [
    parseFlags(forecastSpec, flags),
    parseFlags(applySpec, flags),
    parseChoices(flags),
  ];
  const out = String(flags.out);
  const files = ['forecast.html', 'forecast.npz'].map((name) => join(out, name));
  refuseWritingInto([path, choices.trials, savedFitFile(fit)], files);
  refuseReplacing(files);
  const saved = openSavedFit(fit);
  const dataset = await datasetFor({ saved, source: path, spec: trials, choices });
  const result = await runOperation({
    kind: 'forecast',
    dataset,
    model: saved.model,
    reach: reachOf(saved.model, saved.x),
    spec,
  });
  const { trial, after, steps, actual } = result;
  const { stateProbability, x, y } = result.forecast;
  const rows = (data: Float64Array): WritableArray => ({ data, shape: [steps, data.length / steps] });
  const happened = new Float64Array(y.mean.length).fill(NaN);
  happened.set(actual.y.subarray(((after - actual.first) * y.mean.length) / steps));

  const warnings = [...dataset.warnings, ...result.warnings];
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
