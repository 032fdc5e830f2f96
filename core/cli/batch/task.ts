// One session's work, in a process of its own. It writes in that session's folder alone.
import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { reduceSession, scoreData, type SessionFit } from '../../analysis/sessions/reduce.ts';
import { setupOf } from '../../analysis/sessions/setup.ts';
import type { Dataset } from '../../data/dataset.ts';
import { splitOf } from '../../data/splits/split.ts';
import { UserError } from '../../errors.ts';
import type { FitSpec } from '../../ssm/spec.ts';
import { clockOf } from '../../store/exports/fit-nwb.ts';
import { candidatesOf, cellsOf } from '../../operations/sweep-spec.ts';
import { checkSweep, runSweep, type Shelf } from '../../operations/sweep.ts';
import { MOST_THREADS } from '../../operations/threads.ts';
import { explained } from '../../operations/vetted.ts';
import type { Values } from '../../store/records.ts';
import { SOME_FAILED } from '../exit-codes.ts';
import type { Flags } from '../flags.ts';
import { progressPrinter } from '../progress.ts';
import { sourceAt } from '../project.ts';
import { exportNames } from '../results.ts';
import { buildFolds, folderShelf } from '../sweep.ts';
import { claiming } from './claims.ts';
import { OUTCOME, type Outcome, TASK } from './folder.ts';
import { parseSettings } from './settings.ts';
import { stateOfOutcome } from './state.ts';
import { load, RESULTS, type Results, SOURCE, store } from './stored.ts';

const STORED_FIT = 'fit.zip';

function storedShelf(folderOf: (spec: FitSpec) => string): Shelf {
  return {
    has: (spec) => existsSync(join(folderOf(spec), STORED_FIT)),
    put: ({ fit, analyses }) => store(join(folderOf(fit.spec), STORED_FIT), { fit, analyses }),
  };
}

/** Reads the fits of one fold back, one at a time, and keeps what is light of each. */
function readFold(dataset: Dataset, files: string[]): { fits: SessionFit[]; warnings: string[] } {
  const fits: SessionFit[] = [];
  const warnings = [...dataset.warnings];
  for (const file of files) {
    const { fit, analyses } = load<Values['fit']>(file);
    const { spec, heldOut, activeStates } = fit;
    warnings.push(...fit.warnings);
    fits.push({
      reading: 0,
      setup: setupOf(dataset, spec.emissions),
      binSeconds: dataset.binSeconds,
      fold: splitOf(dataset).fold,
      data: fits.at(0)?.data ?? scoreData(dataset, fit),
      fit: { spec, heldOut, activeStates },
      analyses,
    });
  }
  return { fits, warnings };
}

async function fitSession(
  folder: string,
  path: string,
  flags: Flags,
  threads?: number,
): Promise<Omit<Outcome, 'key'>> {
  const { sweep, kinds, compared } = parseSettings(flags);
  const candidates = candidatesOf(sweep);
  // First, so that a change from here on shows in its stamps.
  const source = await sourceAt(path, flags);
  const datasets = await buildFolds(path, flags, sweep.folds, (first) => {
    checkSweep(sweep, first, compared);
    if (kinds.includes('nwb')) clockOf(first);
  });
  const folds = datasets.map((dataset) => {
    const shelf = folderShelf(folder, path, dataset, kinds);
    return { load: () => dataset, shelves: [shelf, storedShelf(shelf.folderOf)], folderOf: shelf.folderOf };
  });
  const print = progressPrinter();
  // No time is estimated, as that would take about as long as a fit.
  const failures = await runSweep({ sweep, folds, costs: candidates.map(() => 1), threads }, (progress) =>
    print({ ...progress, secondsLeft: null }),
  );

  const named = (file: string): string => relative(folder, file).replaceAll(sep, '/');
  const results: Omit<Results, 'parts'> = { folds: [], warnings: [] };
  const [fits, files]: [SessionFit[], string[]] = [[], [SOURCE, RESULTS]];
  for (const [fold, { shelves, folderOf }] of folds.entries()) {
    const made = cellsOf(sweep)
      .filter((cell) => cell.fold === fold && shelves.every((shelf) => shelf.has(cell.spec)))
      .map(({ spec }) => ({ spec, file: named(join(folderOf(spec), STORED_FIT)) }));
    if (made.length === 0) continue;
    const read = readFold(
      datasets[fold],
      made.map(({ file }) => join(folder, file)),
    );
    const file = `dataset-${fold}.zip`;
    store(join(folder, file), datasets[fold]);
    results.folds.push({ file, data: read.fits[0].data, fits: made });
    results.warnings.push(...read.warnings);
    fits.push(...read.fits);
    const names = [STORED_FIT, 'summary.json', ...exportNames(kinds)];
    files.push(file, ...made.flatMap(({ spec }) => names.map((name) => named(join(folderOf(spec), name)))));
  }
  if (fits.length === 0) return { stamps: [], files: [], failures };
  store(join(folder, SOURCE), source);
  store(join(folder, RESULTS), { ...results, parts: reduceSession(fits) } satisfies Results);
  return { stamps: source.fingerprint?.stamps ?? [], files, failures };
}

export async function runTask(folder: string, { threads }: Flags): Promise<void> {
  const task = TASK.read(folder);
  if (!task) throw new UserError(`${folder} holds no task. Run the batch again.`);
  const { path, key, flags } = task;
  // A script may be submitted again by hand.
  if (stateOfOutcome(folder, task)?.state === 'done') return console.error('Done already.');
  await claiming(folder, async () => {
    OUTCOME.remove(folder);
    let outcome: Outcome;
    try {
      const count = threads === undefined ? undefined : Math.min(Number(threads), MOST_THREADS);
      console.error(`Fitting ${path}${count ? ` with --threads ${count}` : ''}`);
      outcome = { key, ...(await fitSession(folder, path, flags, count)) };
    } catch (thrown) {
      const error = explained(thrown);
      if (!(error instanceof UserError)) console.error(error);
      outcome = { key, stamps: [], files: [], failures: [(error as Error).message] };
    }
    OUTCOME.write(folder, outcome);
    for (const failure of outcome.failures) console.error(`failed: ${failure}`);
    if (outcome.failures.length > 0) process.exitCode = SOME_FAILED;
  });
}
