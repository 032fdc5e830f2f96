// Sorts fits into those that compare with each other, and says why the others do not.
import type { FitSpec } from '../../ssm/spec.ts';
import { fitKey } from './candidate.ts';
import { OTHER_EMISSIONS, scoreAlike } from './fit-pair.ts';
import type { HeldOutData } from './held-out.ts';
import { rank, type RankableFit, type Ranking, type Unranked } from './ranking.ts';

export interface ScoredFit extends Omit<RankableFit, 'data'> {
  name: string;
  /** Of the Switchyard that made it. */
  version: string;
  /** null where nothing was held out, or the fit was only applied. */
  data: HeldOutData | null;
  applied: boolean;
}

export interface Comparison {
  /** Each is of other data, and says how these differ from the first's. No score compares across them. */
  rankings: (Ranking & { differs: string | null })[];
  unranked: Unranked[];
}

const SETTING_NAMES: Record<string, string> = {
  minRate: 'lowest rate',
  align: 'event aligned to',
  until: 'event at the end',
  binSeconds: 'bin width',
};

type Rankable = ScoredFit & RankableFit;

function difference({ spec, data, version }: Rankable, reference: Rankable): string {
  if (version !== reference.version) return `Fitted by Switchyard ${version}, not ${reference.version}.`;
  if (!scoreAlike(spec, reference.spec)) return `Another emission family. ${OTHER_EMISSIONS}`;
  const { source, recipe, inputs, holdout } = reference.data;
  if (data.source !== source) return `Another source: ${data.source}, not ${source}.`;
  const settings = Object.keys({ ...recipe, ...data.recipe }).filter(
    (key) => recipe[key] !== data.recipe[key],
  );
  if (settings.length > 0)
    return `Another dataset, which differs in its ${settings.map((key) => SETTING_NAMES[key] ?? key).join(', ')}.`;
  if (data.inputs !== inputs) return 'Other inputs, so it predicts from other information.';
  if (data.holdout !== holdout) return 'Another split: other trials are held out.';
  return 'Other values: the source had changed, or was read in another way.';
}

/** Whether a fit is of the group's data, or of another fold of them. */
function belongs({ spec, data, version }: Rankable, group: Rankable[]): boolean {
  if (!scoreAlike(spec, group[0].spec) || version !== group[0].version) return false;
  if (group.some((other) => other.data.digest === data.digest)) return true;
  return data.lineage === group[0].data.lineage && group.every((other) => other.data.fold !== data.fold);
}

/**
 * The first fit's data are ranked first. A fit that repeats an earlier one counts once, with the verdict that either has.
 * @param wanted the data with none of these fits are not ranked at all (default: all are)
 */
export function compareFits(fits: ScoredFit[], wanted: (id: number) => boolean = () => true): Comparison {
  const unranked: Unranked[] = [];
  const groups: Rankable[][] = [];
  const seen = new Set<string>();
  const keyOf = ({ version, data, spec }: ScoredFit): string => version + data?.digest + fitKey(spec);
  const verdicts = new Map(fits.filter(({ verdict }) => verdict).map((fit) => [keyOf(fit), fit.verdict]));
  for (const fit of fits) {
    const { id, name, data, applied } = fit;
    if (!data) {
      const reason = applied
        ? 'It was applied here, and learned from other trials.'
        : 'Nothing was held out, so it has no score.';
      unranked.push({ name, reason, fits: [id] });
      continue;
    }
    if (!fit.perTrial.every(Number.isFinite)) {
      unranked.push({ name, reason: 'Its score is not a finite number on every trial.', fits: [id] });
      continue;
    }
    const key = keyOf(fit);
    if (seen.has(key)) continue;
    seen.add(key);
    const own = { ...fit, data, verdict: verdicts.get(key) ?? null };
    const group = groups.find((candidate) => belongs(own, candidate));
    if (group) group.push(own);
    else groups.push([own]);
  }

  const shown = groups.filter((group) => group.some(({ id }) => wanted(id)));
  for (const group of groups.filter((candidate) => !shown.includes(candidate))) {
    const alike = (other: { spec: FitSpec }): boolean => scoreAlike(other.spec, group[0].spec);
    const reference = shown.map(([first]) => first).find(alike) ?? shown[0]?.[0];
    const name = group.length === 1 ? group[0].name : `${group[0].name} and ${group.length - 1} more`;
    const reason = reference ? difference(group[0], reference) : 'Another dataset.';
    unranked.push({ name, reason, fits: group.map(({ id }) => id) });
  }
  return {
    rankings: shown.map((group, index) => ({
      ...rank(group),
      differs: index === 0 ? null : difference(group[0], shown[0][0]),
    })),
    unranked,
  };
}
