// NWB 2. Only the units, one table of intervals and small series are ever read.
import { type Spans, unite } from '../../data/coverage.ts';
import type { Session } from '../../data/session.ts';
import { UserError } from '../../errors.ts';
import { assemble } from '../assemble.ts';
import type { Stated } from '../clock.ts';
import { stemOf } from '../files.ts';
import { datasetIn, type Group, groupIn, type Hdf5, withHdf5 } from '../hdf5.ts';
import { listNames } from '../names.ts';
import type { Reading } from '../reading.ts';
import { cleanTrain } from '../spike-trains.ts';
import { chooseTrials } from '../trials-file.ts';
import { timesOf, type TrialTable } from '../trials.ts';
import { readBehaviour, walk } from './series.ts';
import { childGroups, NwbTable } from './table.ts';
import { describeUnits } from './units.ts';

const SECONDS: Stated = { unit: 's', why: 'NWB times are seconds.' };

const nameOf = (group: Group): string => group.path.split('/').at(-1) ?? '';

function findUnits(hdf5: Hdf5, reading: Reading): NwbTable {
  const { root, file } = hdf5;
  const tables = walk(['units', 'processing', 'analysis'].map((name) => groupIn(root, name)))
    .filter(
      (group) =>
        datasetIn(group, 'spike_times') && (group.path === '/units' || datasetIn(group, 'spike_times_index')),
    )
    .map((group) => ({ group, name: group.path.slice(1), score: group.path === '/units' ? 2 : 1 }));
  const picked = tables.length > 0 ? reading.pick('spikes', tables) : undefined;
  if (picked) return new NwbTable(hdf5, picked.group);
  if (datasetIn(root, 'nwb_version'))
    throw new UserError(`${file} is in NWB 1, which is not read. Convert it to NWB 2.`);
  throw new UserError(
    root.attrs.nwb_version
      ? `${file} has no sorted spikes (units/spike_times). Open the file that has the session's units: archives often keep it apart from the raw recording.`
      : `${file} is an HDF5 file, but not NWB. It holds: ${listNames(root.keys()) || 'nothing'}. Save its spikes as NWB, MAT or npz.`,
  );
}

function readIntervals(hdf5: Hdf5, reading: Reading): TrialTable | null {
  const tables = childGroups(groupIn(hdf5.root, 'intervals'))
    .filter((group) => nameOf(group) !== 'invalid_times')
    .map((group) => new NwbTable(hdf5, group))
    .filter(({ rows }) => rows > 0)
    .map((table) => {
      const name = nameOf(table.group);
      // Epochs are a session's long stages, such as sleep.
      return {
        table,
        name,
        score: name === 'trials' ? 3 : /trial/i.test(name) ? 2 : /epoch|sleep|spontaneous/.test(name) ? 0 : 1,
      };
    });
  const picked = tables.length > 0 ? reading.pick('trialTable', tables, { optional: true }) : undefined;
  if (!picked) return null;
  const { columns, skipped } = picked.table.plain();
  if (skipped.length > 0)
    reading.notes.push(
      `These columns of ${picked.name} hold more than a value a row, and were skipped: ${listNames(skipped)}.`,
    );
  return { columns, unit: SECONDS };
}

function readObserved(units: NwbTable): (Spans | null)[] | undefined {
  const shared = new Map<string, Spans>();
  return units.ragged('obs_intervals', 2)?.map((edges) => {
    const key = Buffer.from(edges.buffer, edges.byteOffset, edges.byteLength).toString('latin1');
    const spans =
      shared.get(key) ??
      unite(Array.from({ length: edges.length / 2 }, (_, row) => [edges[2 * row], edges[2 * row + 1]]));
    shared.set(key, spans);
    return spans.length > 0 ? spans : null;
  });
}

function readInvalid(hdf5: Hdf5): Spans {
  const group = groupIn(hdf5.root, 'intervals/invalid_times');
  if (!group) return [];
  const table = new NwbTable(hdf5, group).plain();
  const stops = timesOf(table, 'stop_time');
  return unite(Array.from(timesOf(table, 'start_time'), (start, row) => [start, stops[row]]));
}

export function readNwb(path: string, reading: Reading): Promise<Session> {
  return withHdf5(path, async (hdf5) => {
    const units = findUnits(hdf5, reading);
    const trains = (units.ragged('spike_times', 1, reading.progress) ?? []).map(cleanTrain);
    const observed = readObserved(units) ?? trains.map(() => null);
    const invalid = readInvalid(hdf5);
    if (invalid.length > 0)
      reading.notes.push(`Stretches in invalid_times count as not recorded: ${invalid.length}.`);
    const table = await chooseTrials(reading, [], () => readIntervals(hdf5, reading));
    const behaviour = await readBehaviour(hdf5, reading);
    return assemble(reading, {
      name: stemOf(path),
      units: describeUnits(hdf5, units, reading),
      trains,
      spikeUnit: SECONDS,
      table,
      behaviour: () => behaviour,
      rest: { observed, invalid },
    });
  });
}
