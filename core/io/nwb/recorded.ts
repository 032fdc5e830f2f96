// When an NWB file says that its units were recorded: `obs_intervals`, and `invalid_times`.
import { spikeExtent } from '../../data/session/session.ts';
import { type Span, type Spans, spansOfEdges, subtract, unite } from '../../data/session/spans.ts';
import type { Reading } from '../reading.ts';
import { type NwbContents, tableAt } from './contents.ts';
import { INVALID_TIMES, readSpans } from './intervals.ts';
import type { NwbTable } from './table.ts';

export function readObserved(units: NwbTable, { inventory }: Reading): (Spans | null)[] {
  const column = units.find('obs_intervals');
  if (!column || inventory.roleOf(column)) return new Array<null>(units.rows).fill(null);
  inventory.use(column, 'other', 'It says when each unit was recorded.');
  const shared = new Map<string, Spans>();
  return units.ragged(column, 2).map((edges) => {
    const key = Buffer.from(edges.buffer, edges.byteOffset, edges.byteLength).toString('latin1');
    const spans = shared.get(key) ?? unite(spansOfEdges(edges));
    shared.set(key, spans);
    return spans.length > 0 ? spans : null;
  });
}

/**
 * A stretch is invalid for all units, unless its tags name a probe. The Allen Institute also tags stretches of its
 * optotagging, which concern only those trials.
 * @param groups each unit's probe or group of electrodes, by whose name `ofGroup` has its own stretches
 */
export function readInvalid(
  contents: NwbContents,
  groups: (string | null)[],
  trialsName: string | undefined,
  reading: Reading,
): { ofAll: Spans; ofGroup: Map<string, Spans> } {
  const { inventory, notes } = reading;
  const table = tableAt(contents, INVALID_TIMES);
  const spans = table && !inventory.roleOf(table) && readSpans(table, reading);
  if (!table || !spans) return { ofAll: [], ofGroup: new Map() };
  inventory.use(table, 'other', 'Its stretches count as not recorded.');
  const column = table.find('tags');
  const tags = column && !inventory.roleOf(column) ? table.lists(column) : undefined;
  if (column && tags) inventory.use(column, 'other', 'It may say which probe a stretch is of.');
  const own = [...new Set(groups)].filter((group) => group !== null);
  // A probe can be told from the others only if every unit's is known.
  const known = groups.includes(null)
    ? []
    : [...own, ...[...contents.electrodeGroups.values()].map(({ name }) => name)];
  const [general, ofGroup] = [[] as Spans, new Map<string, Spans>()];
  let passed = 0;
  spans.start.forEach((start, row) => {
    const span: Span = [start, spans.stop[row]];
    const has = (word: string): boolean => tags?.[row]?.some((tag) => String(tag) === word) ?? false;
    const isOfProbe = known.some(has) || (known.length > 0 && has('EcephysProbe') && !has('all_probes'));
    const isElsewhere = has('EcephysSession') && has('optotagging') && !/opto/i.test(trialsName ?? '');
    if (!isOfProbe && !isElsewhere) general.push(span);
    else if (!own.some(has)) passed++;
    else
      for (const group of own.filter(has)) ofGroup.set(group, unite([...(ofGroup.get(group) ?? []), span]));
  });
  const ofAll = unite(general);
  if (ofAll.length > 0) notes.push(`Stretches in invalid_times count as not recorded: ${ofAll.length}.`);
  for (const [group, { length }] of ofGroup)
    notes.push(`Stretches in invalid_times count as not recorded for ${group} alone: ${length}.`);
  if (passed > 0)
    notes.push(`Stretches in invalid_times whose tags concern none of these units or trials: ${passed}.`);
  return { ofAll, ofGroup };
}

/** `observed`, less each group's own invalid times. Where the file does not say, a group recorded from its first spike to its last. */
export function withoutInvalid(
  observed: (Spans | null)[],
  trains: Float64Array[],
  groups: (string | null)[],
  ofGroup: Map<string, Spans>,
): (Spans | null)[] {
  const result = [...observed];
  for (const [group, cuts] of ofGroup) {
    const units = [...groups.keys()].filter((unit) => groups[unit] === group && trains[unit].length > 0);
    const whole: Spans = [spikeExtent(units.map((unit) => trains[unit]))];
    const stated = [...new Set(units.map((unit) => observed[unit]))];
    const left = new Map(stated.map((spans) => [spans, subtract(spans ?? whole, cuts)]));
    for (const unit of units) result[unit] = left.get(observed[unit]) ?? null;
  }
  return result;
}
