// Neural signals in place of spikes: the traces of imaged cells, or any series that the user names.
import type { Signals } from '../../data/session/session.ts';
import { UserError } from '../../errors.ts';
import { sum } from '../../numerics/dense.ts';
import { groupBy } from '../../numerics/lists.ts';
import { range } from '../../numerics/matrices.ts';
import { MAX_COLUMNS } from '../behaviour.ts';
import {
  contentOf,
  datasetIn,
  readHead,
  readNumbers,
  shapeOf,
  targetOf,
  textAt,
} from '../containers/hdf5.ts';
import type { Cell } from '../containers/table.ts';
import { once } from '../containers/variables.ts';
import { checkArraySize } from '../disk/files.ts';
import { AREA, isNamed } from '../names.ts';
import type { Reading } from '../reading.ts';
import type { UnitColumn } from '../units/quality.ts';
import { checkUnitCount } from '../units/spike-trains.ts';
import type { NwbContents } from './contents.ts';
import type { Described } from './labels.ts';
import { type Layout, type NwbSeries, stepOf } from './series.ts';
import type { NwbTable } from './table.ts';

/** What a trace's path may call it, what it then is, and how well it suits a fit. The first to match counts. */
const KINDS: [RegExp, string, number][] = [
  [/neuropil_(corrected|subtracted)/, 'corrected fluorescence', 4],
  [/neuropil|background|baseline|(^|_)f_?neu(_|$)/, 'background fluorescence', 0.7],
  [/deconv|spike|spks|event|oasis/, 'deconvolved activity', 5],
  [/d_?f_?(over_?)?f|delta_?f/, 'dF/F', 6],
  [/corrected|denoised/, 'corrected fluorescence', 4],
];
const RAW = [null, 'fluorescence', 3] as const;
/** It usually holds a marker that does not follow the cells' activity. */
const SECOND_CHANNEL = /(^|_)(red|td_?tomato|m_?cherry)(_|$)|chan(nel)?_?2/;

/** One series, and the rows of the table that describe its columns: of regions of interest, or of electrodes. */
interface Part {
  series: NwbSeries;
  layout: Layout;
  table: NwbTable | undefined;
  rows: number[]; // [columns]
  times: () => Float64Array;
}

/** What could be the signals: one series, or one for each plane. */
export interface Traces {
  name: string;
  score: number;
  kind: string;
  parts: Part[];
}

const kindIn = (text: string): (typeof KINDS)[number] | undefined =>
  KINDS.find(([pattern]) => isNamed(text, pattern));

function partOf(series: NwbSeries, { tables }: NwbContents): Part | undefined {
  const region = datasetIn(series.group, 'rois') ?? datasetIn(series.group, 'electrodes');
  const listed = region && contentOf(region) === 'numbers' ? Array.from(readNumbers(region)) : undefined;
  const layout = series.layout(listed?.length);
  if (!layout || layout.samples < 2 || series.broken) return undefined;
  const table =
    listed?.length === layout.width && region ? tables.get(targetOf(region, 'table') ?? '') : undefined;
  const rows = table && listed ? listed : [];
  return { series, layout, table, rows, times: once(() => series.times(layout.samples)) };
}

const widthOf = (parts: Part[]): number => sum(parts.map(({ layout }) => layout.width));

/** Whether they are other cells, imaged at one rate through the same time. */
function arePlanes(parts: Part[]): boolean {
  const cells = parts.flatMap(({ table, rows }) => rows.map((row) => `${table?.path} ${row}`));
  if (parts.some(({ table }) => !table) || new Set(cells).size < cells.length) return false;
  const [first, ...others] = parts.map(({ times }) => times());
  const [step, length] = [stepOf(first), first[first.length - 1] - first[0]];
  const isNear = (times: Float64Array, at: 0 | -1): boolean =>
    Math.abs(Number(times.at(at)) - Number(first.at(at))) <= 0.05 * length + step;
  return others.every(
    (times) => Math.abs(stepOf(times) / step - 1) < 0.05 && isNear(times, 0) && isNear(times, -1),
  );
}

/** Every score is under 10, but that of a series that the user gave the role. Neuropil, and a series that is merely wide, score under 1. */
export function findTraces(contents: NwbContents, hasSpikes: boolean, reading: Reading): Traces[] {
  const { inventory, choices } = reading;
  const [short, ...namesakes] = contents.series.filter(({ field }) => field === choices.spikes);
  const nameOf = (series: NwbSeries): string =>
    series === short && namesakes.length === 0 ? series.field : series.name;
  const singles = contents.series.flatMap((series): Traces[] => {
    const role = inventory.roleOf(series);
    const imaged = series.type === 'RoiResponseSeries' || datasetIn(series.group, 'rois') !== undefined;
    const wide = !hasSpikes && series.type === 'TimeSeries' && (series.layout()?.width ?? 0) > MAX_COLUMNS;
    const named = role === 'spikes' || choices.spikes === series.name || choices.spikes === series.field;
    const part =
      (named || (!role && (imaged || wide))) && reading.optional(series, () => partOf(series, contents));
    if (!part) return [];
    // Its own name says more than that of the group that it is in.
    const [, kind, rank] = kindIn(series.field) ?? kindIn(`${series.name} ${series.container}`) ?? RAW;
    // Where deconvolution was switched off, suite2p still writes its result, as zeros.
    const isBlank =
      !hasSpikes &&
      /^deconv/.test(kind) &&
      !reading.optional(series, () => series.data && readHead(series.data).some(Boolean));
    const score = imaged && !isBlank ? rank - (isNamed(series.name, SECOND_CHANNEL) ? 0.5 : 0) : 0.5;
    return [
      { name: nameOf(series), score: role ? 20 : score, kind: imaged ? kind : series.field, parts: [part] },
    ];
  });
  const together = [...groupBy(singles, ({ score }) => score).values()].flatMap((alike) => {
    const parts = alike.flatMap((traces) => traces.parts);
    if (alike.length < 2 || !reading.optional(parts[0].series, () => arePlanes(parts))) return [];
    const name = parts.map(({ series }) => series.name).join('+');
    return { ...alike[0], name, score: alike[0].score + 0.25, parts };
  });
  return [...together, ...singles];
}

/** [base] The sample of `times` that belongs to each frame of the first plane, or -1. */
function framesOf(times: Float64Array, base: Float64Array): Int32Array {
  const step = stepOf(base);
  const lead = times[0] - base[0];
  // A plane is scanned a fixed part of a frame after the first.
  const lag = Math.abs(lead) < 0.99 * step ? lead : lead - step * Math.round(lead / step);
  let at = 0;
  return Int32Array.from(base, (time) => {
    while (at + 1 < times.length && times[at] + times[at + 1] < 2 * (time + lag)) at++;
    return Math.abs(times[at] - time - lag) <= 0.6 * step ? at : -1;
  });
}

export function readSignals({ name, kind, parts }: Traces, { inventory, notes }: Reading): Signals {
  const width = widthOf(parts);
  const times = parts[0].times();
  checkUnitCount(width, name);
  for (const { series, layout, table, times: own } of parts) {
    if (!table && datasetIn(series.group, 'rois'))
      notes.push(
        `The rois of ${series.name} do not match its ${layout.width} columns, so nothing says which are cells.`,
      );
    if (!own().every((time, at, all) => Number.isFinite(time) && !(time <= all[at - 1])))
      throw new UserError(
        `The times of ${series.name} are missing or do not rise, as when a clock restarts. Put them on one clock.`,
      );
    inventory.use(series, 'spikes', `It is ${kind}.`);
    if (layout.transposed)
      notes.push(`${series.name} is stored transposed, so its time runs along its second axis.`);
  }
  if (parts.length === 1)
    return { kind, times, values: parts[0].series.values(parts[0].layout, Float32Array) };
  checkArraySize(4 * times.length * width, name);
  const values = new Float32Array(times.length * width).fill(NaN);
  let first = 0;
  for (const { series, layout, times: own } of parts) {
    const read = series.values(layout, Float32Array);
    framesOf(own(), times).forEach((sample, frame) => {
      if (sample >= 0)
        values.set(read.subarray(sample * layout.width, (sample + 1) * layout.width), frame * width + first);
    });
    first += layout.width;
  }
  notes.push(`The frames of ${parts.length} planes were given the times of ${parts[0].series.name}.`);
  return { kind, times, values };
}

/** The columns of the parts' tables, each with a cell for every signal: null for those of other tables. */
export function describeTraces({ parts }: Traces, { inventory }: Reading): Described {
  const cellsBy = (table: NwbTable, cellOf: (row: number) => Cell | undefined): Cell[] =>
    parts.flatMap((part) =>
      range(part.layout.width).map((k) => (part.table === table ? (cellOf(part.rows[k]) ?? null) : null)),
    );
  const tables = [...new Set(parts.flatMap(({ table }) => table ?? []))];
  const described = tables.map((table) => {
    inventory.use(table, 'other', 'It describes the signals.');
    const own = table.columns.map((column): UnitColumn & { isText: boolean } => ({
      ...column,
      isText: contentOf(column.dataset) === 'text',
      cells: once(() => {
        // suite2p's iscell has the verdict first, and then its probability.
        const [values] = shapeOf(column.dataset).length <= 2 ? table.spread(column).values() : [];
        return values && cellsBy(table, (row) => (Number.isNaN(values[row]) ? null : values[row]));
      }),
    }));
    const text = textAt(table.group, 'imaging_plane/location');
    if (text === undefined) return { own, place: [] };
    const plane = table.named('imaging_plane');
    inventory.use(plane, 'other', 'It is the plane.');
    const place = {
      name: `${plane.name}.location`,
      field: 'location',
      cells: () => cellsBy(table, () => text),
    };
    inventory.found(place, []);
    return { own, place: [place] };
  });
  const own = described.flatMap((table) => table.own);
  const places = described.flatMap(({ place }) => place);
  return {
    count: widthOf(parts),
    all: [...own, ...places],
    own: own.filter(({ field }) => field !== 'group'),
    // A number called `area` is a region's size.
    area: [...own.filter(({ field, isText }) => isText && isNamed(field, AREA)), ...places],
    probe: [],
    unit: own.filter(({ field }) => field === 'id'),
    planes:
      tables.length > 1
        ? parts.flatMap(({ table, layout }) => range(layout.width).map(() => table?.name ?? null))
        : undefined,
  };
}
