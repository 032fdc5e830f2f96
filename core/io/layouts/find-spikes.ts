// Which of a source's variables hold its spikes.
import { UserError } from '../../errors.ts';
import { skippedReason, skippedReasons, type Variable } from '../containers/variables.ts';
import { listNames } from '../names.ts';
import type { Reading } from '../reading.ts';
import { isIndex } from '../roles.ts';
import { binnedCandidates } from './binned.ts';
import { familyCandidates, givenFamily } from './families.ts';
import { flatCandidates } from './flat.ts';
import { keyedCellCandidates } from './keyed-cells.ts';
import { type Candidate, SCORE, type Spikes } from './spikes.ts';
import { trainCandidates } from './trains.ts';
import { findTrialTables } from './trial-tables.ts';

/** @param thorough whether to look into arrays whose names say nothing, which means reading them all */
export function findCandidates(found: Variable[], thorough: boolean): Candidate[] {
  const variables = found.filter((item) => !isIndex(item));
  const all = [
    ...keyedCellCandidates(variables),
    ...flatCandidates(variables, thorough),
    ...trainCandidates(variables),
    ...binnedCandidates(variables, thorough),
    ...(thorough ? familyCandidates(variables) : []),
  ];
  const first = new Map(all.toReversed().map((candidate) => [candidate.name, candidate]));
  return all.filter((candidate) => first.get(candidate.name) === candidate);
}

function noSpikes(label: string, variables: Variable[], areTrials: boolean): UserError {
  const held = variables
    .filter(({ value }) => !skippedReason(value))
    .map(({ name, value }) => `${name} [${value.shape.join(', ')}]`);
  const advice = areTrials
    ? 'If these are trials, open the spikes, and give this as their trials (--trials).'
    : 'Save spike_times with spike_units, one array of times for each unit, or counts in bins.';
  const found = `No spikes were found in ${label}. It holds: ${listNames(held) || 'nothing that is read'}.`;
  return new UserError([found, ...skippedReasons(variables), advice].join(' '));
}

/**
 * Where no name or form tells, any array that could be spikes is offered in a question.
 * @param label how messages call the source
 */
export function findSpikes(label: string, variables: Variable[], reading: Reading): Spikes {
  const given = variables.filter(({ role }) => role === 'spikes');
  const family = givenFamily(given, variables);
  if (family.length > 0) return family[0].read(reading);
  if (given.length > 0) reading.answer('spikes', given[0].name);

  const chosen = reading.choices.spikes;
  const named = findCandidates(variables, false);
  const sure = named.some(({ name, score }) =>
    chosen === undefined ? score >= SCORE.namedCounts : name === chosen,
  );
  const all = sure ? named : findCandidates(variables, true);
  const likely = all.filter(({ score }) => score >= SCORE.possible);
  const areTrials = likely.length === 0 && findTrialTables(variables).some(({ score }) => score > 2);
  const isHopeless =
    chosen === undefined && likely.length === 0 && (areTrials || skippedReasons(variables).length > 0);
  const least = likely.length === 1 ? SCORE.possible : SCORE.byForm;
  const picked = all.length > 0 && !isHopeless && reading.pick('spikes', all, { least });
  if (!picked) throw noSpikes(label, variables, areTrials);
  const others = variables.filter(
    ({ name }) => name !== picked.name && likely.some((other) => other.name === name),
  );
  reading.inventory.skip(others, `The spikes are ${picked.name}. --spikes changes that.`);
  return picked.read(reading);
}
