// What a probe's long silences mean. Silence is data, unless it is the time between trials or recording blocks.
import { groupBy } from '../../numerics/lists.ts';
import type { ImportChoices } from '../source/guesses.ts';
import { greatest } from '../values.ts';
import { eventFollower, findCuts } from './between-trials.ts';
import type { Session, Trials } from './session.ts';
import { findSilences, type Silences } from './silences.ts';
import {
  ALWAYS,
  intersect,
  lengthOf,
  type Span,
  type Spans,
  spansWithin,
  subtract,
  totalSeconds,
  unite,
} from './spans.ts';

export type GapMeaning = NonNullable<ImportChoices['gaps']>;

export interface Verdict {
  meaning: GapMeaning;
  settled: boolean;
  /** A sentence. */
  why: string;
}

export interface ProbeGaps {
  probe: string | null;
  /** Indices into the session's. */
  units: number[];
  /** The time that its spikes span, with a margin. */
  extent: Span;
  /** The longest silence that may be chance, in seconds. */
  long: number;
  /** Between trials or recording blocks. */
  breaks: Spans;
  /** The other long silences, and what they are taken for. */
  others: Spans;
  verdict: Verdict;
}

/** In seconds: a silence that may be a pause between recording blocks, and one that is taken for one. */
const [LIKE_PAUSE, PAUSE] = [20, 60];
/** Spikes due. In a silence of fewer, slow or bursting units may just have been quiet together. */
const STRIKING_DUE = 200;
/** Silences recur if there are this many, and one for at least this share of the trials. */
const [RECURRING, RECURRING_SHARE] = [3, 0.1];
/** If this share of the long silences lies between trials, that is no chance. */
const MOSTLY = 0.8;

const lasts = (gap: Span, seconds: number, rate: number): boolean =>
  lengthOf(gap) >= Math.max(seconds, STRIKING_DUE / rate);
const silence = (why: string): Verdict => ({ meaning: 'silence', settled: true, why });
const doubt = (meaning: GapMeaning, why: string): Verdict => ({ meaning, settled: false, why });

/** Where the source says that it was recording. */
function judgeStated(gaps: Spans, stated: Spans, { rate, edge }: Silences): Verdict {
  if (gaps.some((gap) => lasts(gap, LIKE_PAUSE, rate)))
    return doubt(
      'silence',
      'The source says that it was recording, but they are as long as a pause between recordings.',
    );
  const edges = new Set(stated.flat());
  const atEdges = gaps.filter((gap) => lengthOf(gap) > edge && gap.some((time) => edges.has(time)));
  if (stated.length >= RECURRING && 2 * atEdges.length > stated.length)
    return doubt(
      'silence',
      'The source says that it was recording, but they begin or end most of its stretches, as when spikes are cut out around an event.',
    );
  return silence('The source says that it was recording then.');
}

/** Where it does not say. */
function judge(
  gaps: Spans,
  trials: Trials,
  isCut: boolean,
  { all, long, rate, edge, extent }: Silences,
): Verdict {
  const [count, followsEvent] = [trials.start.length, eventFollower(trials)];
  if (gaps.some((gap) => lasts(gap, LIKE_PAUSE, rate)))
    return doubt(
      'unrecorded',
      'They could be pauses between recordings, or a silence such as that of deep anaesthesia.',
    );
  if (count > 0 && gaps.length >= Math.max(RECURRING, RECURRING_SHARE * count))
    return silence('They recur, and are not the gaps between trials.');
  if (gaps.every(([start, stop]) => followsEvent([start - edge, stop], edge)))
    return silence('Each begins at an event.');
  if (isCut)
    return {
      meaning: 'unrecorded',
      settled: true,
      why: 'They are few, in a source that holds the spikes of its trials alone.',
    };
  const most = greatest(gaps.map(lengthOf));
  const shorter = all.filter((gap) => lengthOf(gap) > long / 2 && lengthOf(gap) <= long).length;
  const slight = rate * most < STRIKING_DUE && totalSeconds(gaps) < 0.02 * lengthOf(extent);
  if (slight || (shorter >= gaps.length && most <= 10 * long))
    return silence('They are little longer than the other silences of these units.');
  return doubt(
    'silence',
    'They could be silencing, anaesthesia or DOWN states, or else dropouts or time that was cut away.',
  );
}

function gapsOf(session: Session, probe: string | null, units: number[]): ProbeGaps {
  const { trials, invalid, observed } = session;
  const silences = findSilences(units.map((unit) => session.spikes[unit]));
  const { extent, long, edge, rate } = silences;
  const claims = [...new Set(units.map((unit) => observed[unit]))];
  const stated = claims.includes(null) ? null : unite((claims as Spans[]).flat());
  const claimed = subtract(stated ?? ALWAYS, invalid);
  /** The parts of some silences that are still long, less their edges and what is known not to have been recorded. */
  const longParts = (spans: Spans): Spans =>
    spans
      .flatMap(([start, stop]) => spansWithin(claimed, start + edge, stop - edge))
      .filter((part) => lengthOf(part) > long - 2 * edge);
  const gaps = silences.all.filter((gap) => lengthOf(gap) > long && longParts([gap]).length > 0);

  // A source that states its stretches trial by trial has said where the cuts are.
  const byTrial = stated !== null && stated.length > 1 && 2 * stated.length >= trials.start.length;
  const cuts = byTrial ? { spans: [], doubtful: false, between: new Set() } : findCuts(trials, silences);
  const cut = intersect(cuts.spans, claimed);
  const own = { probe, units, extent: [extent[0] - edge, extent[1] + edge] as Span, long };
  if (cuts.doubtful) {
    const why =
      'They come once a trial, so they could be silencing, or time that was cut away between the trials.';
    const others = unite([...cut, ...longParts(gaps)]);
    return { ...own, breaks: [], others, verdict: doubt('unrecorded', why) };
  }

  const isCut = cut.length > 0;
  const mostlyBetween = isCut || gaps.filter((gap) => cuts.between.has(gap)).length >= MOSTLY * gaps.length;
  const isBreak = (gap: Span): boolean =>
    spansWithin(cut, ...gap).length > 0 ||
    (cuts.between.has(gap) && (mostlyBetween || lasts(gap, LIKE_PAUSE, rate))) ||
    (stated === null && lasts(gap, PAUSE, rate));
  const breaking = new Set(gaps.filter(isBreak));
  const followsEvent = eventFollower(trials);
  // Silencing that runs on into a cut makes it longer than the rest, from an event on.
  const inCuts = [...breaking].filter((gap) => spansWithin(cut, ...gap).length > 0);
  const silenced = longParts(subtract(inCuts, cut).filter((part) => followsEvent(part, edge)));
  const apart = 2 * silenced.length < cut.length ? silenced : [];
  const breaks = unite([...cut, ...subtract(longParts([...breaking]), apart)]);
  const others = unite([...longParts(gaps.filter((gap) => !breaking.has(gap))), ...apart]);
  const verdict = stated ? judgeStated(others, stated, silences) : judge(others, trials, isCut, silences);
  return { ...own, breaks, others, verdict };
}

/** There are none in signals, or where the source comes as counts or trial by trial: those say when they have values. */
export function findGaps(session: Session): ProbeGaps[] {
  const { units, signals, clock, nativeBinSeconds, observed } = session;
  if (signals || ((clock === 'trials' || nativeBinSeconds !== null) && !observed.includes(null))) return [];
  return [...groupBy([...units.keys()], (unit) => units[unit].probe)].map(([probe, own]) =>
    gapsOf(session, probe, own),
  );
}

/** The user's answer is about the other silences, or about the breaks where there are no others. */
export const asksOfBreaks = (all: ProbeGaps[]): boolean => all.every(({ others }) => others.length === 0);

/** The gaps of one of `all` that were not recorded. */
export function unrecordedGaps(own: ProbeGaps, all: ProbeGaps[], answer: GapMeaning | undefined): Spans {
  if (asksOfBreaks(all)) return answer === 'silence' ? [] : own.breaks;
  return (answer ?? own.verdict.meaning) === 'silence' ? own.breaks : unite([...own.breaks, ...own.others]);
}
