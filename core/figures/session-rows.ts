// The unit axis of a session's figures.
import type { LayoutAxis } from 'plotly.js';
import type { Unit } from '../data/session.ts';
import { plainText } from './style.ts';

/** Consecutive rows, from `first` up to `end`, that share a probe and an area. */
export interface Group {
  label: string;
  first: number;
  end: number;
}

/** @param rows indices into `units` */
export function groupRows(units: Unit[], rows: Int32Array): Group[] {
  const severalProbes = units.some((unit) => unit.probe !== units[0].probe);
  const groups: Group[] = [];
  rows.forEach((unit, row) => {
    const { probe, area } = units[unit];
    const label = [severalProbes && probe, area].filter(Boolean).join(' ');
    const last = groups.at(-1);
    if (last?.label === label) last.end++;
    else groups.push({ label, first: row, end: row + 1 });
  });
  return groups;
}

export function groupLabels(groups: Group[], rows: number): Partial<LayoutAxis> {
  // The label of a thinner group would run into its neighbours'.
  const labelled = groups.filter(({ label, first, end }) => label !== '' && end - first >= rows / 40);
  if (labelled.length === 0) return {};
  return {
    tickvals: labelled.map(({ first, end }) => (first + end) / 2),
    ticktext: labelled.map(({ label }) => plainText(label)),
    tickcolor: '#ffffff',
  };
}
