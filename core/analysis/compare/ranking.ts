// Ranks the fits of one dataset's folds by their held-out scores. Scores are in nats a bin.
import type { FitSpec } from '../../ssm/spec.ts';
import { type Verdict, VERDICTS } from '../../ssm/verdict/evidence.ts';
import { sum } from '../../numerics/dense.ts';
import { areBlocks, inSameBlocks } from './blocks.ts';
import { candidateKey, candidateName, canonical } from './candidate.ts';
import type { HeldOutData } from './held-out.ts';
import { distinct, groupBy, mean } from '../../numerics/lists.ts';
import { type Estimate, pairedInterval } from '../../numerics/paired-interval.ts';
import { adjustedRand } from '../../numerics/state-match.ts';

export interface RankableFit {
  id: number;
  spec: FitSpec;
  /** null where it has none. */
  verdict: Verdict | null;
  /** K and D as they came out. */
  states: number;
  latents: number;
  parameters: number;
  z: Uint8Array; // [bins]
  /** The log likelihood of each held-out trial. */
  perTrial: number[];
  data: HeldOutData;
}

export interface Unranked {
  name: string;
  reason: string;
  fits: number[];
}

/** What a candidate has, and a baseline lacks. Sizes are means over its fits. */
export interface Candidate {
  /** That of its first fit. */
  spec: FitSpec;
  /** By fold, then by seed. */
  fits: { id: number; fold: number; seed: number }[];
  states: number;
  latents: number;
  parameters: number;
  /** The score of each seed that was fitted on every fold. */
  seeds: { seed: number; score: number }[];
  /** The mean adjusted Rand index between two seeds' states on one fold; null with one seed or one state. */
  agreement: number | null;
}

export interface RankedRow {
  name: string;
  /** null for a baseline. */
  candidate: Candidate | null;
  score: number;
  /** Its score less the best candidate's. */
  difference: Estimate;
  best: boolean;
  /** Whether that interval reaches 0. */
  withinError: boolean;
  /** The candidate with the fewest parameters, of those within the best one's error. */
  simplest: boolean;
}

export interface Ranking {
  source: string;
  /** That of its first fit. The families of counts share a ranking. */
  emissions: FitSpec['emissions'];
  folds: number[];
  /** Held out, in all of those folds. */
  trials: number;
  bins: number;
  /** The blocks of time in which a lone trial's end was scored; null where whole trials were. */
  blocks: number | null;
  /** From the highest score down. */
  rows: RankedRow[];
  unranked: Unranked[];
  notes: string[];
}

export const foldsText = (folds: number[]): string =>
  `${folds.length === 1 ? 'fold' : 'folds'} ${folds.join(', ')}`;

const foldsOf = (fits: RankableFit[]): number[] => distinct(fits.map(({ data }) => data.fold));
const lacking = (fits: RankableFit[], folds: number[]): number[] =>
  folds.filter((fold) => !fits.some(({ data }) => data.fold === fold));

/** The folds that fill the largest table of candidates by folds, with two candidates in it if any can be. */
function chooseFolds(candidates: RankableFit[][]): number[] {
  const own = candidates.map(foldsOf);
  const shared = own.flatMap((a) => own.map((b) => a.filter((fold) => b.includes(fold))));
  const options = [...new Map(shared.map((folds) => [String(folds), folds])).values()]
    .filter((folds) => folds.length > 0)
    .map((folds) => ({ folds, rows: own.filter((has) => folds.every((fold) => has.includes(fold))).length }));
  return options.sort(
    (a, b) =>
      +(b.rows > 1) - +(a.rows > 1) || b.rows * b.folds.length - a.rows * a.folds.length || b.rows - a.rows,
  )[0].folds;
}

/** @param byFold a candidate's fits, in order of seed */
function describe(byFold: RankableFit[][], bins: number): Candidate {
  const fits = byFold.flat();
  const agreements = byFold.flatMap((own) =>
    own.flatMap((a, i) => own.slice(0, i).flatMap((b) => adjustedRand(a.z, b.z) ?? [])),
  );
  return {
    spec: canonical(fits[0].spec),
    fits: fits.map(({ id, data, spec }) => ({ id, fold: data.fold, seed: spec.seed })),
    states: mean(fits.map(({ states }) => states)),
    latents: mean(fits.map(({ latents }) => latents)),
    parameters: mean(fits.map(({ parameters }) => parameters)),
    seeds: [...groupBy(fits, (fit) => fit.spec.seed).values()]
      .filter((own) => own.length === byFold.length)
      .map((own) => ({
        seed: own[0].spec.seed,
        score: sum(own.map(({ perTrial }) => sum(perTrial))) / bins,
      })),
    agreement: agreements.length > 0 ? mean(agreements) : null,
  };
}

/** A model with states can score best on data that have none, so the table must not pass for evidence of them. */
function verdictNotes(fits: RankableFit[]): string[] {
  return VERDICTS.filter((verdict) => verdict !== 'states').flatMap((verdict) => {
    const count = fits.filter((fit) => fit.verdict === verdict).length;
    const share = count < fits.length ? ` for ${count} of the ${fits.length} fits` : '';
    return count > 0
      ? `The verdict is "${verdict}"${share}, so a higher score is no evidence of states.`
      : [];
  });
}

function notesOn(rows: RankedRow[], unused: number[], trials: number): string[] {
  const unbeaten = rows.filter((row) => !row.candidate && (row.withinError || row.difference.value > 0));
  return [
    unused.length > 0 && `Left out, as too few of the models have been fitted there: ${foldsText(unused)}.`,
    trials < 2 && 'With one held-out trial there are no intervals, so no model is marked as the simplest.',
    unbeaten.length > 0 &&
      `No model predicts clearly better than a baseline: ${unbeaten.map(({ name }) => name).join(', ')}.`,
    !rows.some(({ candidate }) => candidate?.spec.model === 'lds') &&
      'No LDS is ranked. Fit one to see whether switching helps at all.',
  ].filter((note) => note !== false);
}

/** A trial's score is its mean over the seeds, so no seed is chosen by the score that it is judged on. */
export function rank(given: RankableFit[]): Ranking {
  const fits = inSameBlocks(given);
  const groups = [...groupBy(fits, ({ spec }) => candidateKey(spec)).values()];
  const specs = groups.map(([{ spec }]) => spec);
  const nameOf = ([{ spec }]: RankableFit[]): string => candidateName(spec, specs);
  const folds = chooseFolds(groups);
  const onFolds = (own: RankableFit[]): RankableFit[][] =>
    folds.map((fold) =>
      own.filter(({ data }) => data.fold === fold).sort((a, b) => a.spec.seed - b.spec.seed),
    );

  const data = onFolds(fits).map(([first]) => first.data);
  const trials = data.flatMap((own) => own.trials);
  const order = [...trials.keys()].sort((a, b) => trials[a] - trials[b]);
  /** The folds' held-out trials as one list, in the order of the session. */
  const pooled = (byFold: number[][]): number[] => {
    const values = byFold.flat();
    return order.map((at) => values[at]);
  };
  const sizes = pooled(data.map((own) => own.bins));
  const bins = sum(sizes);

  const candidates = groups
    .filter((own) => lacking(own, folds).length === 0)
    .map((own) => {
      const byFold = onFolds(own);
      const means = byFold.map((seeds) =>
        seeds[0].perTrial.map((_, i) => mean(seeds.map((fit) => fit.perTrial[i]))),
      );
      return { name: nameOf(own), candidate: describe(byFold, bins), perTrial: pooled(means) };
    })
    .sort((a, b) => sum(b.perTrial) - sum(a.perTrial));
  const baselines = data[0].baselines
    .map(({ name }) => ({
      name,
      byFold: data.map((own) => own.baselines.find((one) => one.name === name)?.perTrial ?? []),
    }))
    .filter(({ byFold }) => byFold.every((scores) => scores.length > 0))
    .map(({ name, byFold }) => ({ name, candidate: null, perTrial: pooled(byFold) }));

  const [best] = candidates;
  const { holdout } = data[0];
  const reused = folds.length > 1 ? Math.min(1, ((folds.length - 1) * holdout) / (1 - holdout)) : 0;
  const rows = [...candidates, ...baselines].map(({ name, candidate, perTrial }): RankedRow => {
    const difference = pairedInterval(
      perTrial.map((score, i) => score - best.perTrial[i]),
      sizes,
      reused,
    );
    const withinError = difference.interval !== null && difference.interval[1] >= 0;
    const [score, isBest] = [sum(perTrial) / bins, candidate === best.candidate];
    return { name, candidate, score, difference, best: isBest, withinError, simplest: false };
  });
  const [simplest] = rows
    .flatMap((row) => (row.candidate && row.withinError ? [{ row, size: row.candidate.parameters }] : []))
    .sort((a, b) => a.size - b.size);
  if (simplest) simplest.row.simplest = true;

  const scored = sizes.filter(Boolean).length;
  return {
    source: data[0].source,
    emissions: fits[0].spec.emissions,
    folds,
    trials: areBlocks(trials) ? 1 : scored,
    bins,
    blocks: areBlocks(trials) ? scored : null,
    rows: rows.sort((a, b) => b.score - a.score),
    unranked: groups
      .filter((own) => lacking(own, folds).length > 0)
      .map((own) => ({
        name: nameOf(own),
        reason: `Another split: it has no fit on ${foldsText(lacking(own, folds))}, so it was scored on other trials.`,
        fits: own.map(({ id }) => id),
      })),
    notes: [
      ...verdictNotes(fits),
      ...notesOn(
        rows,
        foldsOf(fits).filter((fold) => !folds.includes(fold)),
        scored,
      ),
    ],
  };
}

/** The ids of a row's fits on one fold, by seed. */
export const fitsOn = ({ candidate }: RankedRow, fold: number): number[] =>
  candidate?.fits.filter((fit) => fit.fold === fold).map(({ id }) => id) ?? [];

/**
 * Two fits to look at first, chosen without regard to a seed's score: the best candidate's first, and that of
 * the simplest or else of the best of another model. With one candidate, its next seed.
 */
export function firstPair({ rows }: Ranking, fold: number): [number, number] | null {
  const fitsOf = (row: RankedRow): number[] => fitsOn(row, fold);
  const [best, ...others] = rows.filter((row) => fitsOf(row).length > 0);
  if (!best) return null;
  const rival =
    others.find(({ simplest }) => simplest) ??
    others.find(({ candidate }) => candidate?.spec.model !== best.candidate?.spec.model) ??
    others.at(0);
  const [first, second] = rival ? [fitsOf(best)[0], fitsOf(rival)[0]] : fitsOf(best);
  return second === undefined ? null : [first, second];
}
