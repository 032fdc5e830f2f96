// One session's work, in a process of its own. It writes in that session's folder alone.
import { join, relative, sep } from 'node:path';
import { UserError } from '../../errors.ts';
import { clockOf } from '../../store/exports/fit-nwb.ts';
import { candidatesOf, cellsOf } from '../../operations/sweep-spec.ts';
import { checkSweep, runSweep } from '../../operations/sweep.ts';
import { MOST_THREADS } from '../../operations/specs.ts';
import { explained } from '../../operations/vetted.ts';
import { SOME_FAILED } from '../exit-codes.ts';
import type { Flags } from '../../settings/flags.ts';
import { progressPrinter } from '../progress.ts';
import { sourceAt } from '../project.ts';
import { buildFolds } from '../sweep.ts';
import { claiming } from './claims.ts';
import { OUTCOME, type Outcome, TASK } from './folder.ts';
import { parseSettings } from './settings.ts';
import { stateOfOutcome } from './state.ts';
import { SOURCE, datasetFile } from './stored.ts';
import { FIT_RECORD, fitFileNames, folderStore } from '../../store/fit-folder.ts';
import { recordWriter } from '../../store/record-file.ts';
import { writeWhole } from '../../io/writers/whole.ts';
import { shareableRepeat } from '../../views/methods/repeat.ts';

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
    const store = folderStore(folder, dataset, {
      kinds,
      needsRecord: true,
      repeatOf: (results) => shareableRepeat(results, path),
    });
    return { load: () => dataset, shelves: [store], store };
  });
  const print = progressPrinter();
  // No time is estimated, as that would take about as long as a fit.
  const failures = await runSweep({ sweep, folds, costs: candidates.map(() => 1), threads }, (progress) =>
    print({ ...progress, secondsLeft: null }),
  );

  const named = (file: string): string => relative(folder, file).replaceAll(sep, '/');
  const files: string[] = [];
  for (const [fold, { store }] of folds.entries()) {
    const made = cellsOf(sweep).filter((cell) => cell.fold === fold && store.has(cell.spec));
    if (made.length === 0) continue;
    writeWhole(join(folder, datasetFile(fold)), recordWriter({ dataset: datasets[fold] }));
    const names = [FIT_RECORD, ...fitFileNames(kinds).filter((name) => name !== 'report.html')];
    files.push(
      datasetFile(fold),
      ...made.flatMap(({ spec }) => names.map((name) => named(join(store.folderOf(spec), name)))),
    );
  }
  if (files.length === 0) return { stamps: [], files, failures };
  writeWhole(join(folder, SOURCE), recordWriter({ source }));
  return { stamps: source.fingerprint.stamps, files: [SOURCE, ...files], failures };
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
