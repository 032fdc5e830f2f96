// Behaviour: the narrow series of numbers under /processing and /acquisition, and any other that the user asks for.
import type { BehaviourSeries, DeferredSeries, SessionBehaviour } from '../../data/session/session.ts';
import { UserError } from '../../errors.ts';
import { groupBy } from '../../numerics/lists.ts';
import { columnNames, makeSeries, MAX_COLUMNS, MAX_VALUES } from '../behaviour.ts';
import { fileOf } from '../containers/hdf5-links.ts';
import { groupIn, reopenHdf5 } from '../containers/hdf5.ts';
import { listNames } from '../names.ts';
import type { Reading } from '../reading.ts';
import type { NwbContents } from './contents.ts';
import { type Layout, NwbSeries } from './series.ts';

/** In the order in which their series are listed. */
const PLACES = ['processing', 'acquisition'];
/** The types that are no behaviour, and what they hold. */
const OTHER_TYPES: [RegExp, string][] = [
  [/SpikeEvent/, 'waveforms'],
  [/Electrical|Clamp|Decomposition/, 'voltage or current'],
  [/Image|Photon|Index/, 'images'],
  [/RoiResponse/, 'other traces of imaged cells'],
  [/Interval|Annotation/, 'marks'],
];

interface Candidate {
  series: NwbSeries;
  layout: Layout;
  size: number;
  chosen: boolean;
  /** Its place among PLACES, or -1. */
  place: number;
}

/** A series as behaviour, or a sentence on why it is none. */
function candidateOf(series: NwbSeries, chosen: boolean): Candidate | string {
  const layout = series.layout();
  const held = OTHER_TYPES.find(([pattern]) => pattern.test(series.type))?.[1];
  if (held && !chosen) return `It holds ${held}, and is read only if you give it a role.`;
  if (series.broken) return series.broken;
  if (!layout || layout.samples < 2)
    return 'It is not numbers at two or more times, in one or two dimensions.';
  if (layout.width > MAX_COLUMNS && !chosen)
    return `It has over ${MAX_COLUMNS} columns, and is read only if you give it a role.`;
  const size = layout.samples * layout.width;
  if (size > MAX_VALUES) return `It has over ${MAX_VALUES} values, which is the limit for a series.`;
  return { series, layout, size, chosen, place: PLACES.indexOf(series.name.split('/')[0]) };
}

function deferred({ series, layout, place }: Candidate, name: string, path: string): DeferredSeries {
  return {
    name,
    columns: columnNames(name, layout.width),
    unit: series.unit,
    samples: layout.samples,
    apart: place < 0,
    read: () =>
      reopenHdf5(path, (hdf5) => {
        const group = groupIn(hdf5.root, series.name);
        const again = group && new NwbSeries(group, series.name);
        if (!again || again.layout()?.samples !== layout.samples)
          throw new UserError(`${hdf5.file} has changed since it was opened. Open it again.`);
        return readSeries(again, layout, name);
      }),
  };
}

function readSeries(series: NwbSeries, layout: Layout, name: string): BehaviourSeries {
  const { samples, width } = layout;
  const times = series.times(samples);
  return makeSeries(name, times, { data: series.values(layout), shape: [samples, width] }, series.unit);
}

/** The smallest series are read, as far as there is room. The rest wait until they are asked for. */
export function readBehaviour({ root, series: all }: NwbContents, reading: Reading): SessionBehaviour {
  const { inventory, notes } = reading;
  const depthOf = ({ series }: Candidate): number => series.name.split('/').length;
  const found = all
    .filter((series) => inventory.allows(series, 'behaviour') && !inventory.isUsed(series))
    .flatMap((series) => {
      const candidate = candidateOf(series, inventory.roleOf(series) !== undefined);
      if (typeof candidate !== 'string') return [candidate];
      inventory.skip(series, candidate);
      return [];
    })
    .sort((a, b) => depthOf(a) - depthOf(b) || a.place - b.place);
  const likely = found.filter(({ place, chosen }) => place >= 0 || chosen);
  let left = MAX_VALUES;
  const now = new Set(
    likely
      .toSorted((a, b) => Number(b.chosen) - Number(a.chosen) || a.size - b.size)
      .filter(({ size, chosen }) => (left -= size) >= 0 || chosen),
  );
  const [amongLikely, amongAll] = [likely, found].map((some) => groupBy(some, ({ series }) => series.field));

  const result: Required<SessionBehaviour> = { behaviour: [], deferredBehaviour: [] };
  for (const candidate of found) {
    const { series, layout, place, chosen } = candidate;
    const namesakes = (place >= 0 || chosen ? amongLikely : amongAll).get(series.field);
    const name = namesakes?.length === 1 ? series.field : series.name;
    if (layout.transposed)
      notes.push(`${name} is stored transposed, so its time runs along its second axis.`);
    if (!now.has(candidate)) {
      result.deferredBehaviour.push(deferred(candidate, name, fileOf(root).path));
      inventory.use(series, 'behaviour', 'It is read when it is decoded or taken as an input.');
      continue;
    }
    reading.optional(series, () => {
      result.behaviour.push(readSeries(series, layout, name));
      inventory.use(series, 'behaviour');
    });
  }
  const waiting = result.deferredBehaviour.filter(({ apart }) => !apart).map(({ name }) => name);
  if (waiting.length > 0) {
    notes.push(
      `Behaviour beyond ${MAX_VALUES} values is read only when it is asked for: ${listNames(waiting)}.`,
    );
  }
  return result;
}
