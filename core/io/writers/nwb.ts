// An NWB 2 file of results: time series in one processing module, and tables of intervals.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import h5wasm, { type Dataset, type Group } from 'h5wasm/node';
import type { NdArray } from '../containers/npy.ts';
import { distinctNames, type ResultColumn, uniformCells } from './table.ts';
import type { Write } from './whole.ts';

export interface NwbResults {
  description: string;
  /** [samples] Seconds, rising. All the series share them. */
  timestamps: Float64Array;
  series: (NdArray<Float64Array | Int32Array> & { name: string; description: string })[];
  /** The first two columns of each are `start_time` and `stop_time`. */
  intervals: { name: string; description: string; columns: ResultColumn[] }[];
}

const NWB_VERSION = '2.7.0';
/** NWB requires the date of the session, which a dataset does not know. */
const UNKNOWN_DATE = '1970-01-01T00:00:00+00:00';
const RESERVED_COLUMNS = [
  'id',
  'tags',
  'timeseries',
  'name',
  'description',
  'colnames',
  'columns',
  'namespace',
  'neurodata_type',
  'object_id',
];

/** HDF5 tells of a failure of the disk in words alone. */
const DISK_FAILURES = Object.entries({
  ENOSPC: /No space left/,
  EDQUOT: /quota exceeded/i,
  EFBIG: /File too large/,
});

type Attributes = Record<string, string | string[]>;

function describe<Node extends Group | Dataset>(node: Node, attributes: Attributes): Node {
  for (const [name, value] of Object.entries(attributes)) node.create_attribute(name, value);
  return node;
}

/** The groups written here have NWB's own types, and the datasets HDMF's. */
function typed<Node extends Group | Dataset>(node: Node, type: string, more: Attributes = {}): Node {
  const namespace = node instanceof h5wasm.Group ? 'core' : 'hdmf-common';
  return describe(node, { namespace, neurodata_type: type, object_id: randomUUID(), ...more });
}

function addSeries(module: Group, { timestamps, series }: NwbResults): void {
  for (const { name, description, data, shape } of series) {
    const group = typed(module.create_group(name), 'TimeSeries', { description });
    describe(group.create_dataset({ name: 'data', data, shape }), { unit: 'n.a.' });
    const times = group.create_dataset({ name: 'timestamps', data: timestamps });
    describe(times, { unit: 'seconds' }).create_attribute('interval', 1, [], '<i');
  }
}

function addIntervals(parent: Group, { name, description, columns }: NwbResults['intervals'][number]): void {
  // A name cannot hold a path, and one that ends in _index would mark another column as ragged.
  const allowed = columns.map((column) => column.name.replace(/[/:]|^\.?$|(?<=_index)$/g, '_'));
  const colnames = distinctNames(allowed, RESERVED_COLUMNS);
  const table = typed(parent.create_group(name), 'TimeIntervals', { description, colnames });
  const ids = Int32Array.from(columns[0].cells, (_, row) => row);
  typed(table.create_dataset({ name: 'id', data: ids }), 'ElementIdentifiers');
  columns.forEach(({ cells, description }, index) => {
    const data = cells instanceof Int32Array ? cells : uniformCells(cells);
    typed(table.create_dataset({ name: colnames[index], data }), 'VectorData', { description });
  });
}

function writeNwb(path: string, results: NwbResults): void {
  // HDF5 would not say why a file cannot be made.
  writeFileSync(path, '');
  const file = new h5wasm.File(path, 'w');
  try {
    typed(file, 'NWBFile', { nwb_version: NWB_VERSION });
    const texts = {
      identifier: randomUUID(),
      session_description: results.description,
      session_start_time: UNKNOWN_DATE,
      timestamps_reference_time: UNKNOWN_DATE,
      file_create_date: [new Date().toISOString().replace('Z', '+00:00')],
    };
    for (const [name, data] of Object.entries(texts)) file.create_dataset({ name, data });
    for (const name of [
      'acquisition',
      'analysis',
      'general',
      'stimulus',
      'stimulus/presentation',
      'stimulus/templates',
    ]) {
      file.create_group(name);
    }
    const module = file.create_group('processing').create_group('switchyard');
    addSeries(typed(module, 'ProcessingModule', { description: results.description }), results);
    const intervals = file.create_group('intervals');
    for (const table of results.intervals) addIntervals(intervals, table);
  } finally {
    file.close();
  }
}

/** Waits for the HDF5 library to load. */
export async function nwbWriter(results: NwbResults): Promise<Write> {
  (await h5wasm.ready).activate_throwing_error_handler();
  return (path) => {
    try {
      writeNwb(path, results);
    } catch (error) {
      const [code] = DISK_FAILURES.find(([, words]) => words.test(String(error))) ?? [];
      throw code ? Object.assign(error as Error, { code }) : error;
    }
  };
}
