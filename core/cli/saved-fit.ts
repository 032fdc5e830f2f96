// The commands that start from a fit.npz: apply, sample and forecast.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { forecastReport } from '../views/report/report.ts';
import { writeFiles } from '../io/writers/whole.ts';
import { onDisk } from '../io/disk/files.ts';
import { scalar, type WritableArray } from '../io/containers/npy.ts';
import { openNpz, writeNpz } from '../io/containers/npz.ts';
import { datasetFor } from '../operations/apply.ts';
import { refuseWritingInto } from '../store/paths.ts';
import { runJob } from '../operations/jobs.ts';
import { readSavedFit } from '../store/saved-fit.ts';
import { reachOf } from '../ssm/sampling/reach.ts';
import { applySpec, forecastSpec, sampleSpec } from '../operations/specs.ts';
import { parseChoices, parseThreads } from '../operations/flags.ts';
import { type Flags, parseFlags } from '../settings/flags.ts';
import { prepareFolder, refuseReplacing } from '../store/folder.ts';
import { printWarnings, progressPrinter } from './progress.ts';
import { ResultFolder } from './results.ts';

/** The folder that `fit` wrote stands for its fit.npz. */
const fileOf = (fit: string): string =>
  onDisk('read', fit, () => statSync(fit)).isDirectory() ? join(fit, 'fit.npz') : fit;

export async function apply(fit: string, path: string, flags: Flags): Promise<void> {
  const [spec, choices, threads] = [parseFlags(applySpec, flags), parseChoices(flags), parseThreads(flags)];
  const folder = new ResultFolder(path, flags, fileOf(fit));
  const saved = readSavedFit(openNpz(fileOf(fit)));
  const results = await runJob({ kind: 'apply', saved, path, spec, choices, threads }, progressPrinter());
  await folder.fill(results.dataset, async () => results);
}

export async function sample(fit: string, flags: Flags): Promise<void> {
  const spec = parseFlags(sampleSpec, flags);
  const saved = readSavedFit(openNpz(fileOf(fit)));
  const { path, warnings } = await runJob({ kind: 'sample', saved, spec, out: String(flags.out) });
  printWarnings(warnings);
  console.log(`Wrote ${path}`);
}

export async function forecast(fit: string, path: string, flags: Flags): Promise<void> {
  const [spec, trials, choices] = [
    parseFlags(forecastSpec, flags),
    parseFlags(applySpec, flags),
    parseChoices(flags),
  ];
  const out = String(flags.out);
  const files = ['forecast.html', 'forecast.npz'].map((name) => join(out, name));
  refuseWritingInto([path, choices.trials, fileOf(fit)], files);
  refuseReplacing(files);
  const saved = readSavedFit(openNpz(fileOf(fit)));
  const dataset = await datasetFor({ saved, path, spec: trials, choices });
  const result = await runJob({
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
  prepareFolder(out, files);
  writeFiles([[files[0], forecastReport(dataset, result, warnings)]]);
  writeNpz(files[1], {
    trial: scalar(trial),
    after: scalar(after),
    state_probability: rows(stateProbability),
    x_mean: rows(x.mean),
    x_sd: rows(x.sd),
    y_mean: rows(y.mean),
    y_sd: rows(y.sd),
    y_actual: rows(happened),
  });
  console.log(`Forecast ${steps} bins after bin ${after} of trial ${trial}\nWrote ${files.join(' and ')}`);
}
