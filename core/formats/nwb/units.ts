// Each unit's area, probe and quality. Every lab keeps them in another place.
import type { Unit, UnitQuality } from '../../data/session.ts';
import { addressOf, attribute, contentOf, datasetIn, groupIn, type Hdf5, type Reference } from '../hdf5.ts';
import { AREA, findNamed, isNamed, PROBE, QUALITY, SORTER_LABEL } from '../names.ts';
import { qualityOfIblLabel, qualityOfPhyCode, qualityOfWord, unknownLabelNotes } from '../quality.ts';
import type { Reading } from '../reading.ts';
import { type Cell, cellsOf, isNumeric } from '../table.ts';
import { childGroups, NwbTable } from './table.ts';

const UNKNOWN = /^(|unknown|none|nan|n\/?a|undefined|not specified)$/i;
/** As in "brain_region: ALM; hemisphere: left". */
const KEYED_AREA = /(?:region|area)['"]?\s*[:=]\s*['"]?([^;,'"}]+)/i;
/** A group with fewer units, such as a tetrode, says too little of when it was recording to count as a probe. */
const MIN_UNITS_A_PROBE = 10;

function labelOf(cell: Cell | undefined): string | null {
  const text = String(cell ?? '');
  const label = (KEYED_AREA.exec(text)?.[1] ?? text).trim();
  return UNKNOWN.test(label) ? null : label;
}

function commonest(labels: (string | null)[]): string | null {
  const counts = new Map<string, number>();
  for (const label of labels) if (label !== null) counts.set(label, (counts.get(label) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? null;
}

/** Each unit's rows of the electrodes table: its peak channel's, or else all its own. */
function electrodeRows(units: NwbTable, electrodes: NwbTable): number[][] {
  const peaks = units.column('peak_channel_id');
  if (peaks) {
    const rows = new Map(Array.from(electrodes.column('id') ?? [], (id, row) => [id, row]));
    return Array.from(peaks, (id) => [rows.get(id) ?? -1]);
  }
  const name = ['max_electrode', 'electrodes', 'electrode'].find((key) => units.names.includes(key));
  const own = (name === undefined ? undefined : units.ragged(name)?.map((rows) => [...rows])) ?? [];
  // Nothing says what peak_channel counts from, so it is used only where it is among every unit's own electrodes.
  const channels = cellsOf(units.column('peak_channel') ?? []);
  const fits = (test: (rows: number[], peak: number) => boolean): number | undefined =>
    [0, 1].find((first) => own.every((rows, unit) => test(rows, Number(channels[unit] ?? NaN) - first)));
  const first = fits((rows, peak) => rows[0] === peak) ?? fits((rows, peak) => rows.includes(peak));
  return first === undefined ? own : channels.map((channel) => [Number(channel) - first]);
}

function readQualities(units: NwbTable, reading: Reading): (UnitQuality | null)[] {
  const patterns = [/^ibl_quality_score$/, QUALITY, /quality|unit_type/, SORTER_LABEL];
  for (const name of patterns.flatMap((pattern) => units.names.filter((key) => isNamed(key, pattern)))) {
    const column = units.column(name) ?? [];
    const cells = cellsOf(column);
    const inThirds =
      isNumeric(column) &&
      cells.every(
        (cell) => Number(cell) <= 1 && Math.abs(3 * Number(cell) - Math.round(3 * Number(cell))) < 0.02,
      );
    const read = /phy/.test(name)
      ? // In Steinmetz et al.'s files, 2 or more is good.
        (cell: Cell | undefined) => qualityOfPhyCode(Math.min(Number(cell ?? NaN), 2))
      : /^(label|ibl_quality_score)$/.test(name) && inThirds
        ? qualityOfIblLabel
        : qualityOfWord;
    const qualities = cells.map(read);
    if (!qualities.some(Boolean)) continue;
    reading.notes.push(`Quality is the column ${name}.`, ...unknownLabelNotes(name, cells, read));
    return qualities;
  }
  return [];
}

export function describeUnits(hdf5: Hdf5, units: NwbTable, reading: Reading): Unit[] {
  const ephys = groupIn(hdf5.root, 'general/extracellular_ephys');
  const table = ephys && groupIn(ephys, 'electrodes');
  const electrodes = table && new NwbTable(hdf5, table);
  const rows = electrodes ? electrodeRows(units, electrodes) : [];
  const groups = new Map(childGroups(ephys).map((group) => [addressOf(group.create_reference()), group]));
  const references = datasetIn(units.group, 'electrode_group');
  const ownGroups =
    references && contentOf(references) === 'references'
      ? hdf5.items<Reference>(references).map((item) => groups.get(addressOf(item)))
      : [];

  const labels = (
    pattern: RegExp,
    ofElectrodes: string,
    ofGroups: (Cell | undefined)[],
  ): (string | null)[] => {
    const own = units.column(findNamed(units.names, String, pattern));
    const sites = Array.from(electrodes?.column(ofElectrodes) ?? [], labelOf);
    return Array.from(
      { length: units.rows },
      (_, unit) =>
        labelOf(own?.[unit]) ??
        commonest((rows[unit] ?? []).map((row) => sites[row] ?? null)) ??
        labelOf(ofGroups[unit]),
    );
  };
  const areas = labels(
    AREA,
    'location',
    ownGroups.map((group) => group && String(attribute(group, 'location') ?? '')),
  );
  const probes = labels(
    PROBE,
    'group_name',
    ownGroups.map((group) => group?.path.split('/').at(-1)),
  );
  const sizes = [...new Set(probes)].map((probe) => probes.filter((other) => other === probe).length);
  const areProbes = sizes.every((size) => size >= MIN_UNITS_A_PROBE);
  const [ids, qualities] = [units.column('id'), readQualities(units, reading)];
  return areas.map((area, unit) => ({
    id: String(ids?.[unit] ?? unit),
    probe: areProbes ? probes[unit] : null,
    area,
    quality: qualities[unit] ?? null,
  }));
}
