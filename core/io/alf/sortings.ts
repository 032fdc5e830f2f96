// Which sorting of each probe is read. Its spikes and its clusters' labels never come from two.
import { basename, dirname, relative, sep } from 'node:path';
import { fileSize, readBytes } from '../disk/files.ts';
import { listNames } from '../names.ts';
import type { Reading } from '../reading.ts';
import { type AlfFile, collectionFiles, type Probe } from './folders.ts';
import { skipFiles } from './object.ts';

export interface Sorting {
  /** Its sorter's folder and its revision, as in pykilosort/2024-05-06. */
  name: string;
  probe: string | null;
  folder: string;
  /** The revision that assigns its spikes to clusters. */
  revision: string;
  files: AlfFile[];
}

/** The name of a sorting that has neither a sorter's folder nor a revision. */
const PLAIN = 'original';

export const isOfSorting = ({ object }: AlfFile): boolean =>
  /^(spikes|passingSpikes|clusters|templates|channels)$/.test(object);
const isAssignment = ({ object, attribute }: AlfFile): boolean =>
  object === 'spikes' && attribute === 'clusters';

/** Whether a revision only repeats which spike is whose, as when the spikes were synchronised anew. */
function repeats(file: AlfFile, earlier: AlfFile | undefined): boolean {
  return (
    earlier !== undefined &&
    fileSize(file.path) === fileSize(earlier.path) &&
    readBytes(file.path).equals(readBytes(earlier.path))
  );
}

/** A folder's sortings, the preferred first. Each revision that assigns spikes to clusters begins one. */
function sortingsIn(all: AlfFile[], folder: string, { name: probe, folder: probeFolder }: Probe): Sorting[] {
  // A namespace on spikes and clusters marks another curation, which is read only where it is alone.
  const curations = all.filter(({ object }) => object === 'spikes').map(({ namespace }) => namespace);
  const curation = curations.includes('') ? '' : (curations[0] ?? '');
  const files = all.filter(
    ({ object, namespace }) => !/^(spikes|clusters)$/.test(object) || namespace === curation,
  );
  const assignments = files.filter(isAssignment);
  const begins = (file: AlfFile): boolean =>
    isAssignment(file)
      ? !repeats(
          file,
          assignments.findLast(({ revision }) => revision < file.revision),
        )
      : file.object === 'passingSpikes' && !assignments.some(({ revision }) => revision === file.revision);
  const starts = [...new Set(files.filter(begins).map(({ revision }) => revision))];
  const sortings = (starts.length > 0 ? starts : ['']).map((revision, index) => {
    // The times of spikes and the probe's channels outlast a sorting.
    const outlasts = ({ object, attribute }: AlfFile): boolean =>
      object === 'channels' ||
      (object === 'spikes' && attribute === 'times' && assignments.some((own) => own.revision === revision));
    const isOwn = (file: AlfFile): boolean =>
      !(file.revision >= starts[index + 1]) && (index === 0 || file.revision >= revision || outlasts(file));
    const name = [...relative(probeFolder, folder).split(sep), revision].filter(Boolean).join('/') || PLAIN;
    return { name, probe, folder, revision, files: files.filter(isOwn) };
  });
  const isWhole = (own: Sorting): number => Number(own.files.some(({ object }) => object === 'clusters'));
  return sortings.reverse().sort((a, b) => isWhole(b) - isWhole(a));
}

/** One sorting for each probe: the guess `sorting`. A probe that has none of the chosen name keeps its preferred one. */
export function chooseSortings(probes: Probe[], reading: Reading): Sorting[] {
  const found = probes.map((probe) => {
    const prefix = probes.length > 1 ? `${probe.name}/` : '';
    const collections = probe.sorters.map((folder) => collectionFiles(folder, prefix).filter(isOfSorting));
    const sortings = collections.flatMap((files, i) => sortingsIn(files, probe.sorters[i], probe));
    return { probe, prefix, files: collections.flat(), sortings };
  });
  const names = [...new Set(found.flatMap(({ sortings }) => sortings.map(({ name }) => name)))];
  const best = [...new Set(found.map(({ sortings }) => sortings[0].name))].join('+');
  const known = `Of ${listNames(names)}, the preferred sorter's last to have both spikes and clusters is taken.`;
  const options = [...new Set([best, ...names])];
  const hasChoice = found.some(({ sortings }) => sortings.length > 1);
  const answer = hasChoice ? reading.decide('sorting', { known, options }) : best;
  return found.map(({ probe, prefix, files, sortings }) => {
    const sorting = sortings.find(({ name }) => name === answer) ?? sortings[0];
    const others = files.filter((file) => !sorting.files.includes(file));
    skipFiles(others, `It is not part of the sorting that was read, ${sorting.name}.`, reading);
    // The sites are the probe's, whichever the sorter.
    const sites = probe.name === basename(dirname(sorting.folder)) ? dirname(sorting.folder) : sorting.folder;
    const siteFiles = collectionFiles(sites, prefix).filter(({ object }) => object === 'electrodeSites');
    return { ...sorting, files: [...sorting.files, ...siteFiles] };
  });
}
