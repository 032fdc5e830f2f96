import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseRecipe } from '../../../core/operations/flags.ts';
import { repeatCommand, shareableRepeat } from '../../../core/views/methods/repeat.ts';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { methodsText } from '../../../core/views/methods/methods.ts';
import { openNpz } from '../../../core/io/containers/npz.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { exportResults } from '../../../core/store/exports/export.ts';
import { applySpec } from '../../../core/operations/specs.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { savedFit } from '../../../core/store/saved-fit.ts';
import { FIXTURES, folderWith, npzWith } from '../io/files.ts';
import { run } from './run.ts';

const QUICK = { states: 3, latents: 2, starts: 1, iterations: 3, emissions: 'gaussian', skipVerdict: true };
const CUE = `go, "it's" $HOME: 2`;
const SIDE = '-side, `id` !';

/** A session whose folder, event, condition and area have names that a shell would take apart. */
function awkwardSession() {
  const read = (name) => readFileSync(join(FIXTURES, 'csv', name), 'utf8');
  const cell = (text) => `"${text.replaceAll('"', '""')}"`;
  const [header, ...rows] = read('trials.csv').trim().split(/\r?\n/);
  const sides = ["left's *", 'far "right"', 'up, down', ''];
  const trials = [
    `${header.replace('goCue_times', cell(CUE))},${cell(SIDE)}`,
    ...rows.map((row, i) => `${row},${cell(sides[i % 4])}`),
  ];
  const name = "Ann's mouse (day 1), $5";
  const folder = folderWith({
    [`${name}/spikes.csv`]: read('spikes.csv'),
    [`${name}/cursor.csv`]: read('cursor.csv'),
    [`${name}/units.csv`]: read('units.csv').replaceAll('MOp5', '"motor, layer 5"'),
    'the task.csv': trials.join('\n'),
  });
  return { path: join(folder, name), choices: { trials: join(folder, 'the task.csv'), timeUnit: 's' } };
}

async function fitted(source, recipe, spec) {
  const dataset = await runOperation({
    kind: 'dataset',
    source: source.path,
    choices: source.choices,
    recipe: datasetRecipe.parse(recipe),
  });
  const asked = fitSpec.parse({ ...QUICK, ...spec });
  return { dataset, ...(await runOperation({ kind: 'fit', dataset, spec: asked, threads: 1 })) };
}

/** Has a real shell take the command apart, runs that, and checks that it gives the same settings and numbers. */
async function expectRepeated(study, source, cwd = folderWith()) {
  const script = `switchyard() { printf '%s\\0' "$@"; }\n${repeatCommand(study, source).command}`;
  await run(cwd, execFileSync('bash', ['-c', script], { cwd, encoding: 'utf8' }).split('\0').slice(0, -1));
  const summary = JSON.parse(readFileSync(join(cwd, 'repeated/summary.json'), 'utf8'));
  expect(summary.spec).toEqual(study.fit.spec);
  expect(summary.recipe).toEqual(study.dataset.recipe);
  const { trials } = source.choices;
  expect(summary.choices).toEqual({ ...source.choices, ...(trials && { trials: basename(trials) }) });
  expect(summary.heldOut.logLikelihood).toBe(study.fit.heldOut.logLikelihood);
  expect(summary.switchEvents.map(({ p }) => p)).toEqual(
    study.analyses.switchEvents.map(({ test }) => test?.p ?? null),
  );
  expect([...openNpz(join(cwd, 'repeated/fit.npz')).read('x').data]).toEqual([...study.fit.posterior.x]);
  return summary;
}

describe.skipIf(process.platform === 'win32')('the command repeats', () => {
  test('a fit with every kind of setting, and awkward names; the methods state each', async () => {
    const source = awkwardSession();
    const recipe = {
      areas: ['motor, layer 5'],
      qualities: ['good'],
      minRate: 0.25,
      conditions: [
        { name: SIDE, values: ["left's *", 'far "right"', 'up, down', null] },
        { name: 'targetAngle', values: [0, 45, 90, 135, 180, 225, 270] },
      ],
      align: CUE,
      until: 'trial_stop',
      window: [-0.3, -0.1],
      binSeconds: 0.05,
      components: 5,
      inputs: [
        { kind: 'event', name: CUE, seconds: 0.1 },
        { kind: 'behaviour', name: 'cursor' },
      ],
      holdout: 0.25,
      fold: 2,
    };
    const spec = {
      memory: 'path',
      alpha: 1e-7,
      gamma: 1.5,
      kappa: -0.5,
      decay: 0,
      keepStates: true,
      seed: 7,
    };
    const study = await fitted(source, recipe, spec);
    await expectRepeated(study, source);

    const methods = methodsText(study);
    for (const words of [
      'in motor, layer 5 that were labelled good,',
      '0.25 spikes/s or more',
      `${SIDE} was left's *, far "right", up, down or missing, and targetAngle was 0, 45,`,
      `bins of 50 ms from -0.3 s relative to ${CUE} until -0.1 s relative to trial_stop`,
      '5 principal components',
      '(file of trials: the task.csv; unit of spike times: s)',
      'a share of 0.25, fold 2',
      'K = 3 states, D = 2 latent dimensions and Gaussian emissions',
      `the event ${CUE} (1 in its bin and for 0.1 s after it) and the behaviour series cursor`,
      'All 3 states were kept',
      'path memory, with floor α = 1e-7 (fixed), diffusion γ = 1.5 per s (fixed), reinforcement κ = -0.5 (fixed), decay λ = 0 per bin (fixed) and staying bonus σ',
      '1 start with seed 7',
      'The final run was set to 3 iterations',
      '±0.3 s from each event, and compared with 999 draws',
    ])
      expect(methods).toContain(words);
    expect(methods).not.toMatch(/undefined|NaN|not shown the task events/);
  });

  test('a Poisson fit with the default dataset, and that fit applied to other trials', async () => {
    const source = { path: join(FIXTURES, 'alf'), choices: {} };
    const study = await fitted(source, {}, { model: 'slds', emissions: 'poisson', latents: null });
    await expectRepeated(study, source);
    expect(methodsText(study)).toMatch(/chosen from the training data.*Poisson emissions.*bits per spike/);
    expect(methodsText(study)).not.toMatch(/principal|Geadah|α/);

    const cwd = folderWith();
    await exportResults('npz', study, join(cwd, 'fit.npz'));
    const spec = applySpec.parse({ align: 'goCue_times', window: [-0.2, 0.4] });
    const applied = await runOperation({ kind: 'apply', saved: savedFit(study), source: source.path, spec });
    await expectRepeated(applied, source, cwd);
    expect(methodsText(applied)).toMatch(/we applied .* which had been fitted to/);
  });

  test('a fit whose family, K and D were chosen, with its verdict', async () => {
    const source = { path: join(FIXTURES, 'alf'), choices: {} };
    const automatic = { states: null, latents: null, emissions: null, skipVerdict: undefined };
    const study = await fitted(source, { window: [-0.2, 0.4], binSeconds: 0.05 }, automatic);
    expect((await expectRepeated(study, source)).evidence.gains).toEqual(study.fit.evidence.test.gains);
  });

  test('the split of an array source with gaps', async () => {
    const y = Array.from({ length: 300 }, (_, t) =>
      [1, 2, 3].map((n) => (t % 7 ? Math.sin(t * n + t * t) : NaN)),
    );
    const source = { path: npzWith({ y }), choices: {} };
    const study = await fitted(source, { holdout: 0.3 }, { model: 'lds' });
    await expectRepeated(study, source);
    expect(methodsText(study)).toMatch(
      /^We analysed 3 channels .* with no transform. We held out the last 89 bins/,
    );
    expect(methodsText(study)).not.toMatch(/Viterbi|switch was|undefined/);
  });
});

const studyOf = (recipe, choices = {}) => ({
  dataset: { recipe: datasetRecipe.parse(recipe), choices },
  fit: { spec: fitSpec.parse(QUICK) },
});

test('an item in double quotes is text, and any other is read as it always was', () => {
  const flags = {
    areas: 'CA1, "Visual area, layer 4"',
    qualities: 'none',
    condition: ['code="007",007,"nan",nan,"", far "right"', '"a=b"="5"" screen",x=y'],
  };
  expect(parseRecipe(flags)).toMatchObject({
    areas: ['CA1', 'Visual area, layer 4'],
    qualities: ['unlabelled'],
    conditions: [
      { name: 'code', values: ['007', 7, 'nan', null, '', 'far "right"'] },
      { name: 'a=b', values: ['5" screen', 'x=y'] },
    ],
  });
  expect(parseRecipe({ qualities: '' }).qualities).toEqual(['unlabelled']);
  expect(() => parseRecipe({ areas: '"CA1,LP' })).toThrow(/must end with one/);
});

test('there is a command for any text in a list', async () => {
  const unit = fc.constantFrom(...'",= \n07.e', 'nan', 'True', 'none', 'Infinity', 'a');
  const text = fc.string({ unit, maxLength: 4 });
  const some = (item) => fc.array(item, { minLength: 1, maxLength: 3 });
  const condition = fc.record({ name: text, values: some(fc.oneof(text, fc.integer(), fc.constant(null))) });
  await fc.assert(
    fc.property(some(text), some(condition), (areas, conditions) => {
      const source = { path: '/data', choices: { events: areas.filter(Boolean) } };
      // A command is given only if it reads back as the same settings.
      expect(repeatCommand(studyOf({ areas, conditions, qualities: [] }), source).command).not.toBeNull();
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('there is no command where a flag would be read as something else', () => {
  expect(repeatCommand(studyOf({ areas: [] }), { path: '/data', choices: {} })).toEqual({
    command: null,
    note: expect.stringContaining('as --areas cannot express'),
  });
});

test.each([
  ['/home/ann/m1/001', '/home/ann/m1/001/task/t.csv', 'fit 001 --trials=001/task/t.csv '],
  ['/home/ann/-a.nwb', '/home/ann/secret/t.csv', 'fit ./-a.nwb --trials=t.csv '],
  ['/home/ann/a.nwb', 'none', 'fit a.nwb --trials=none '],
])('a report names no folder above %s', (path, trials, words) => {
  const repeat = shareableRepeat(studyOf({}, { trials }), path);
  expect(repeat.command).toContain(words);
  expect(JSON.stringify(repeat)).not.toContain('ann');
});
