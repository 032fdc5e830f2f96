// When a session was recorded. Time with no recording must not be taken for silence, nor silence for such time.
import { groupBy } from '../../numerics/lists.ts';
import { findGaps, type ProbeGaps, unrecordedGaps } from './gaps.ts';
import type { Session } from './session.ts';
import { sampleClock } from './signals.ts';
import { intersect, type Spans, subtract, totalSeconds, unite } from './spans.ts';

/** Units, as indices into the session's, and when all of them were being recorded. */
export interface Recording {
  units: number[];
  spans: Spans;
}

export interface Coverage {
  probe: string | null;
  /** When any of its units was being recorded. */
  spans: Spans;
  /** Its units, by when they were recorded. Most probes have one group. */
  groups: Recording[];
}

/** Files often claim a whole session, of which they hold a part. An end that is like the other silences is one of them. */
function spikingPart(stated: Spans, { extent, long, others }: ProbeGaps, unrecorded: Spans): Spans {
  const silences = subtract(others, unrecorded);
  const usual = silences.reduce((most, [start, stop]) => Math.max(most, 1.5 * (stop - start)), long);
  const ends = subtract(stated, [extent]).filter(([start, stop]) => stop - start > usual);
  return subtract(stated, ends);
}

/** The stretches that each probe recorded. */
export function findCoverage(session: Session): Coverage[] {
  const { units, observed, invalid, signals } = session;
  const sampled = signals && sampleClock(signals.times).spans;
  const gaps = findGaps(session);
  return [...groupBy([...units.keys()], (unit) => units[unit].probe)].map(([probe, own], index) => {
    const found: ProbeGaps | undefined = gaps[index];
    const unrecorded = found ? unrecordedGaps(found, gaps, session.gaps) : [];
    const recorded = (stated: Spans | null): Spans => {
      if (sampled) return stated ? intersect(stated, sampled) : sampled;
      if (!found) return stated ?? [];
      return subtract(stated ? spikingPart(stated, found, unrecorded) : [found.extent], unrecorded);
    };
    const groups = [...groupBy(own, (unit) => observed[unit])].map(([stated, members]) => ({
      units: members,
      spans: unite(subtract(recorded(stated), invalid)),
    }));
    return { probe, spans: unite(groups.flatMap(({ spans }) => spans)), groups };
  });
}

/**
 * Principal components mean the same in every bin only if the same units go into each. So a bin needs all the
 * units kept, and one that was seldom recorded would cost the rest their data. Taking units from the longest
 * recorded down, this stops where units × shared time within `scope` is greatest.
 */
export function fullestRecording(
  coverage: Coverage[],
  wanted: (unit: number) => boolean,
  scope: Spans,
): Recording {
  const groups = coverage
    .flatMap((probe) => probe.groups)
    .map(({ units, spans }) => ({ units: units.filter(wanted), spans: intersect(spans, scope) }))
    .filter(({ units }) => units.length > 0)
    .map((group) => ({ ...group, seconds: totalSeconds(group.spans) }))
    .sort((a, b) => b.seconds - a.seconds);
  const units: number[] = [];
  let shared = scope;
  let best = { size: 0, count: 0, spans: [] as Spans };
  for (const group of groups) {
    units.push(...group.units);
    shared = intersect(shared, group.spans);
    const size = units.length * totalSeconds(shared);
    if (size >= best.size) best = { size, count: units.length, spans: shared };
  }
  return { units: units.slice(0, best.count).sort((a, b) => a - b), spans: best.spans };
}
