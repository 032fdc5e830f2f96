import { listValues } from '../data/checks.ts';
import { flagUsage, type Guess, NONE } from '../data/guesses.ts';
import type { ArraySummary, SessionSummary } from '../data/summary.ts';
import { runJob } from '../jobs/jobs.ts';
import { type Flags, parseChoices } from './flags.ts';

interface Description {
  json: object;
  lines: [label: string, text: string | number][];
}

/** How many times each label occurs, commonest first. */
function tally(labels: (string | null)[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const label of labels) counts.set(label ?? 'unlabelled', (counts.get(label ?? 'unlabelled') ?? 0) + 1);
  return Object.fromEntries([...counts].sort((a, b) => b[1] - a[1]));
}

const listCounts = (counts: [string, number][]): string =>
  counts.map(([label, count]) => `${label} (${count})`).join(', ') || 'none';

function describeSession({
  units,
  trials,
  recipe,
  behaviour,
  nativeBinSeconds,
  diagnosis,
}: SessionSummary): Description {
  const json = {
    units: units.length,
    spikes: units.reduce((sum, unit) => sum + unit.spikeCount, 0),
    trials: trials.start.length,
    events: trials.events.map(({ name }) => name),
    conditions: trials.conditions.map(({ name }) => name),
    probes: tally(units.map(({ probe }) => probe)),
    areas: tally(units.map(({ area }) => area)),
    qualities: tally(units.map(({ quality }) => quality)),
    behaviour,
    nativeBinSeconds,
    recipe,
    diagnosis,
  };
  const { align, until, window, binSeconds } = recipe;
  const defaults = [
    align && `--align ${align}`,
    until && `--until ${until}`,
    `--window=${window}`,
    `--bin ${binSeconds}`,
  ];
  return {
    json,
    lines: [
      ['Units', json.units],
      ['Spikes', json.spikes],
      ['Probes', listCounts(Object.entries(json.probes))],
      ['Areas', listCounts(Object.entries(json.areas))],
      ['Qualities', listCounts(Object.entries(json.qualities))],
      ['Trials', json.trials],
      [
        'Events',
        listCounts(trials.events.map(({ name, times }) => [name, times.filter(Number.isFinite).length])),
      ],
      ...trials.conditions.map(({ name, values }): [string, string] => [
        'Condition',
        `${name}: ${listValues(values, 8)}`,
      ]),
      ...behaviour.map(({ name, columns, samples }): [string, string] => [
        'Behaviour',
        `${name}: ${samples} samples of ${columns.join(', ')}`,
      ]),
      ['Defaults', defaults.filter(Boolean).join(' ')],
      ...(diagnosis ? [['Problem', diagnosis.message] as [string, string]] : []),
    ],
  };
}

function describeArrays({
  bins,
  channels,
  trials,
  testBins,
  binSeconds,
  events,
  arrays,
}: ArraySummary): Description {
  return {
    json: { units: channels, spikes: null, trials, events, bins, channels, testBins, binSeconds, arrays },
    lines: [
      ['Bins', binSeconds === null ? bins : `${bins} of ${binSeconds} s`],
      ['Channels', channels],
      ['Trials', trials],
      ['Events', events.join(', ') || 'none'],
      ['Arrays', arrays.map(({ name, shape }) => `${name} [${shape.join(', ')}]`).join(', ')],
    ],
  };
}

function describeGuess(guess: Guess): [string, string] {
  const { status, question, known, flag, value } = guess;
  if (status === 'unsettled') return ['Unsettled', `${question} ${known} Answer with ${flagUsage(guess)}`];
  return [status === 'chosen' ? 'Chosen' : 'Guessed', `${flag} ${String(value ?? '') || NONE}: ${known}`];
}

export async function inspect(path: string, flags: Flags): Promise<void> {
  const summary = await runJob({ kind: 'import', path, choices: parseChoices(flags) });
  const { name, format, simulated, notes, guesses } = summary;
  const { json, lines } = summary.kind === 'session' ? describeSession(summary) : describeArrays(summary);
  const unsettled = guesses.filter(({ status }) => status === 'unsettled');
  if (flags.json) {
    return console.log(
      JSON.stringify({ name, format, simulated, ...json, notes, guesses, unsettled }, null, 2),
    );
  }
  const settled = guesses.filter((guess) => !unsettled.includes(guess));
  console.log(`${name} (${format}${simulated ? ', simulated' : ''})`);
  const remarks = [...notes.map((note) => ['Note', note]), ...[...settled, ...unsettled].map(describeGuess)];
  for (const [label, text] of [...lines, ...remarks]) console.log(`  ${label.padEnd(11)}${text}`);
}
