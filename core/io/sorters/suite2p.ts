// suite2p's output for calcium imaging: traces of [regions, frames] in a folder for each plane.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Session, Signals } from '../../data/session/session.ts';
import { naturally } from '../../data/values.ts';
import { UserError } from '../../errors.ts';
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { assembleSignals } from '../assemble.ts';
import { type Cell, cellsOf } from '../containers/table.ts';
import {
  columnOf,
  hasTwoColumns,
  isColumn,
  type Numeric,
  rowMajor,
  type Value,
  type Variable,
} from '../containers/variables.ts';
import { checkArraySize, damaged } from '../disk/files.ts';
import { listFolder } from '../disk/folders.ts';
import type { Reading } from '../reading.ts';
import type { UnitColumn } from '../units/quality.ts';
import { checkUnitCount } from '../units/spike-trains.ts';
import { readBeside } from './beside.ts';
import { findSortingUnlessFile, npyFiles } from './folder.ts';
import { frameRate } from './suite2p-rate.ts';
import { ofAllParts, openArray } from './units.ts';

const OWN_FILE = /^((F|Fneu)(_chan2)?|spks|iscell|redcell|stat|ops|db|settings)\.npy$|^data(_chan2)?\.bin$/;
const [PLANE, COMBINED, ALL_PLANES] = [/^plane\d+$/, 'combined', 'planes'];
/** suite2p's own share of the neuropil to subtract. */
const NEUROPIL = 0.7;
const CORRECTED = `F-${NEUROPIL}Fneu`;
/** The traces in order of preference, each with what it is. */
const TRACES: Record<string, string> = {
  spks: 'deconvolved activity',
  [CORRECTED]: `fluorescence less ${NEUROPIL} of the neuropil's`,
  F: 'fluorescence',
};

/** A plane's arrays, by their names. */
type Plane = Map<string, Variable>;

const has = (folder: string, ...names: string[]): boolean =>
  names.some((name) => existsSync(join(folder, `${name}.npy`)));
const isPlane = (folder: string): boolean => has(folder, 'F', 'spks') && has(folder, 'iscell', 'Fneu');

/** The names of the planes' folders inside one, in their order, and then `combined`. */
const planesIn = (folder: string): string[] =>
  listFolder(folder)
    .folders.filter((name) => (PLANE.test(name) || name === COMBINED) && isPlane(join(folder, name)))
    .sort((a, b) => Number(a === COMBINED) - Number(b === COMBINED) || naturally(a, b));

export const isSuite2pFile = (path: string): boolean =>
  OWN_FILE.test(basename(path)) && isPlane(dirname(path));

async function openPlane(folder: string, group: string, reading: Reading): Promise<Plane> {
  const plane: Plane = new Map();
  for (const path of npyFiles(folder)) {
    const item = await openArray(path, group, reading);
    plane.set(item.field, item);
  }
  return plane;
}

/** One value for each region, from a vector or from the first column of a pair, as in iscell. */
function regionCells(value: Value | undefined): Cell[] | undefined {
  if (value && isColumn(value) && value.shape[1] !== 2) return cellsOf(columnOf(value));
  if (value?.kind !== 'numbers' || !hasTwoColumns(value)) return undefined;
  return cellsOf(rowMajor(value).filter((_, at) => at % 2 === 0));
}

/** `combined` holds the planes' regions over again, though the two can be curated apart. */
function choosePlanes(all: Map<string, Plane>, reading: Reading): string[] {
  const names = [...all.keys()];
  if (names.length === 1) return names;
  const planes = names.filter((name) => name !== COMBINED);
  const curation = (own: string[]): string =>
    own.flatMap((name) => regionCells(all.get(name)?.get('iscell')?.value) ?? []).join();
  const differs = all.has(COMBINED) && curation(planes) !== curation([COMBINED]);
  const answer = reading.decide('sorting', {
    known: differs
      ? 'The planes and combined mark different regions as cells. Choose the one that was curated.'
      : 'All planes are read together.',
    options: [ALL_PLANES, ...names],
    settled: !differs,
  });
  const chosen = answer === ALL_PLANES ? planes : [answer];
  const others = [...all].flatMap(([name, plane]) => (chosen.includes(name) ? [] : [...plane.values()]));
  reading.inventory.skip(others, `It is not part of ${answer}. --sorting changes that.`);
  return chosen;
}

const isTrace = (item: Variable | undefined): item is Numeric =>
  item?.value.kind === 'numbers' &&
  item.value.shape.length === 2 &&
  item.value.shape[0] > 0 &&
  item.value.shape[1] > 2;

/** The arrays that a trace is made of. */
const partsOf = (trace: string): string[] => (trace === CORRECTED ? ['F', 'Fneu'] : [trace]);

function chooseTrace(planes: Plane[], folder: string, reading: Reading): string {
  const { inventory } = reading;
  const arrays = (trace: string): (Variable | undefined)[] =>
    planes.flatMap((plane) => partsOf(trace).map((name) => plane.get(name)));
  const roleOf = (item: Variable | undefined): string | undefined => item && inventory.roleOf(item);
  const broken = Object.keys(TRACES)
    .flatMap(arrays)
    .find((item) => item?.value.kind === 'skipped' && !roleOf(item));
  if (broken?.value.kind === 'skipped') throw new UserError(broken.value.reason);
  const options = [...new Set([...Object.keys(TRACES), ...planes[0].keys()])].filter((trace) =>
    arrays(trace).every((item) => isTrace(item) && roleOf(item) !== 'unused'),
  );
  if (options.length === 0)
    throw damaged(folder, 'has no F.npy or spks.npy of [regions, frames] in every plane');
  // Where deconvolution was switched off, suite2p still writes spks, as zeros.
  const varies = (trace: string): boolean =>
    arrays(trace).some((item) => isTrace(item) && item.value.stored().some(Boolean));
  const given = options.find(
    (trace) => trace !== CORRECTED && arrays(trace).some((item) => roleOf(item) === 'spikes'),
  );
  return reading.decide('spikes', {
    known: `spks is deconvolved, so the indicator's slow decay is not taken for dynamics. ${CORRECTED} is the fluorescence less the neuropil's.`,
    options,
    best: given ?? options.find(varies) ?? options[0],
  });
}

/** The planes' regions side by side, and how many each plane has. */
function readTraces(
  planes: Plane[],
  trace: string,
  reading: Reading,
): Omit<Signals, 'times'> & { regions: number[] } {
  const arrays = planes.map((plane) => partsOf(trace).flatMap((name) => [plane.get(name)].filter(isTrace)));
  const regions = arrays.map(([own]) => own.value.shape[0]);
  const lengths = arrays.flat().map(({ value }) => value.shape[1]);
  const frames = Math.min(...lengths);
  // A recording may end part of the way through its planes.
  if (
    Math.max(...lengths) > frames + 1 ||
    arrays.some((own, plane) => own.at(-1)?.value.shape[0] !== regions[plane])
  ) {
    const shapes = arrays.flat().map(({ name, value }) => `${name} [${value.shape.join(', ')}]`);
    throw new UserError(
      `The traces do not fit together: ${shapes.join(', ')}. Open the folder of one plane, or run suite2p again.`,
    );
  }
  const units = sum(regions);
  checkUnitCount(units, trace);
  checkArraySize(4 * frames * units, trace);
  const values = new Float32Array(frames * units);
  let first = 0;
  arrays.forEach((own, plane) => {
    own.forEach((item, part) => {
      if (part === 0) reading.inventory.use(item, 'spikes');
      else reading.inventory.use(item, 'other', 'It was subtracted from F.');
      const [data, length, weight] = [rowMajor(item.value), item.value.shape[1], part === 0 ? 1 : -NEUROPIL];
      for (let region = 0; region < regions[plane]; region++) {
        for (let frame = 0; frame < frames; frame++) {
          const value = data[region * length + frame];
          values[frame * units + first + region] += Number.isFinite(value) ? weight * value : NaN;
        }
      }
    });
    first += regions[plane];
  });
  const traces = planes.flatMap((plane) => [...plane.values()]).filter(isTrace);
  reading.inventory.skip(traces, `The trace that is read is ${trace}. --spikes changes that.`);
  return { kind: TRACES[trace] ?? trace, values, regions };
}

/** A plane's arrays that have a value for each of its regions. */
function regionColumns(plane: Plane, count: number, { inventory }: Reading): UnitColumn[] {
  return [...plane.values()].flatMap((item) => {
    const cells = item.value.shape[0] === count ? regionCells(item.value) : undefined;
    if (!cells && item.field === 'iscell' && !inventory.roleOf(item))
      throw damaged(`${item.name}.npy`, `does not have a row for each of the ${count} regions`);
    return cells ? [{ name: item.name, field: item.field, cells: () => cells }] : [];
  });
}

/** Reads the one recording at or under a folder. null where there is none. */
export async function readSuite2p(top: string, reading: Reading): Promise<Session | null> {
  const isOutput = (folder: string): boolean =>
    planesIn(folder).length > 0 ||
    (isPlane(folder) && (folder === top || !planesIn(dirname(folder)).includes(basename(folder))));
  const root = findSortingUnlessFile(top, isOutput, 'outputs of suite2p');
  if (!root) return null;
  const inner = planesIn(root);
  const all = new Map<string, Plane>();
  for (const name of inner.length > 0 ? inner : [''])
    all.set(name, await openPlane(join(root, name), inner.length > 1 ? name : '', reading));
  const names = choosePlanes(all, reading);
  const planes = names.flatMap((name) => all.get(name) ?? []);
  const folder = join(root, names[0]);

  const { kind, values, regions } = readTraces(planes, chooseTrace(planes, root, reading), reading);
  const hertz = frameRate([folder, root], reading);
  const ids = regions.flatMap((count, plane) =>
    range(count).map((region) => (names.length > 1 ? `${names[plane]}_${region}` : String(region))),
  );
  const times = new Float64Array(values.length / ids.length).map((_, frame) => (frame + 0.5) / hertz);
  const columns = ofAllParts(
    regions.map((count, plane) => ({ count, columns: regionColumns(planes[plane], count, reading) })),
  );
  const { beside, ...parts } = await readBeside({ top, folder, ids, columns }, reading);
  const rest = beside({ scales: [hertz], end: times.length / hertz });
  return assembleSignals({ ...parts, ...rest }, { kind, times, values }, reading);
}
