import { expect, test } from 'vitest';
import { analyseStates } from '../../../core/analysis/analyse.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { prepare } from '../../../core/views/entry.ts';
import { fitReport } from '../../../core/views/report/report.ts';
import { paperSheet } from '../../../core/views/report/sheet.ts';
import { fitScene } from '../../../core/views/scene.ts';
import { showing } from '../../../core/views/selection.ts';
import { gains } from '../../../core/views/verdict/figures.ts';
import { verdictSentence } from '../../../core/views/verdict/sentence.ts';
import { notedNames } from '../../../core/views/verdict/state-notes.ts';
import { simulateStates } from '../analysis/scenarios.ts';
import { exampleEvidence, exampleFit } from './example.ts';

const NO_TRIALS = { timeCourse: null, both: null };

test.each([
  [{}, 3, exampleEvidence('states', 3), /^There is evidence .* all trials share\.$/],
  [{}, 3, exampleEvidence('states', 3, NO_TRIALS), /stretches of time better than one linear system\.$/],
  [{ model: 'lds' }, 1, exampleEvidence('states', 1), /^There is evidence .* only one state\.$/],
  [{}, 3, exampleEvidence('time-course', 3), /only retell the time course/],
  [{}, 1, exampleEvidence('none', 1), /^There is no evidence .* So this fit has one state\.$/],
  [{ model: 'lds' }, 1, exampleEvidence('none', 1), /^There is no evidence [^.]*\.$/],
  [{ states: 4 }, 4, exampleEvidence('none', 4), /^There is no evidence .* 4 states .* no finding\.$/],
  [{}, 1, { verdict: 'none', test: null }, /^There are too few [^:]* one state\.$/],
  [{ skipVerdict: true }, 3, undefined, /^The verdict was skipped/],
  [{}, 3, undefined, /^This fit has no verdict/],
])('the sentence of %o with %i states, case %#', (spec, K, evidence, sentence) => {
  expect(verdictSentence({ spec: fitSpec.parse(spec), model: { K }, evidence })).toMatch(sentence);
});

const { timeline, z } = simulateStates({ trials: 12 }, 1);
const { dataset, fit } = exampleFit(timeline, z, { warnings: ['Mind this.'] });
const sceneOf = (evidence) =>
  fitScene({
    dataset,
    fit: { ...fit, evidence },
    analyses: analyseStates(dataset, { z }, 0, evidence.verdict),
  });

test('an applied fit does not pass the verdict on the fitted data off as its own', () => {
  expect(verdictSentence(fit, { source: 'm1', verdict: 'states' })).toMatch(
    /^These data were not tested.* m1/,
  );
});

test('the figures hold the gains that were tested, and the agreement by K', () => {
  const tablesOf = (more?) =>
    prepare(gains, sceneOf(exampleEvidence('states', 8, more)), showing())
      .draw()
      .map(({ table }) => table.rows);
  const [all, agreement] = tablesOf();
  expect(all.map(([name, value]) => `${name} ${value}`)).toEqual([
    'Switching 0.3',
    'Time course 0.1',
    'Both 0.35',
    'Over the rival 0.25',
  ]);
  expect(agreement.flat()).toEqual([2, 0.9, 3, 0.95, 4, 0.5]);
  expect(tablesOf(NO_TRIALS)[0]).toEqual([['Switching', 0.25, 0.23, 0.27]]);
});

test('a state that marks a part of the session is named so, in trials or in time', () => {
  const evidence = exampleEvidence('states', 2);
  evidence.states[1].stretch = [100, 299];
  const lone = { offsets: [0, 1000], trialNumbers: [0], startSeconds: 0, binSeconds: 0.5 };
  const nameIn = (own, names?) => notedNames({ evidence }, { ...lone, ...own }, names);
  expect(nameIn({})).toEqual(['', 'State 2 (only marks 50 to 150 s)']);
  expect(nameIn({ offsets: [0, 100, 200, 300, 400], trialNumbers: [0, 4, 6, 7] }, ['a', 'b'])).toEqual([
    'a',
    'b (only marks trials 5 to 7)',
  ]);
});

test('under time-course, the report and the sheet open with the verdict, and offer no switch test', () => {
  const scene = sceneOf(exampleEvidence('time-course', 8));
  const html = fitReport(dataset, scene.fit, scene.analyses);
  expect(html.match(/(?<=<h2>)\w+/g).slice(0, 2)).toEqual(['Verdict', 'Warnings']);
  expect(html).toContain('"name":"State 1 (time course)"');
  expect(html).toMatch(/<td>State 2<\/td>.*>0.80<\/td><td>Retells the shared time course/);

  const { captions, rows } = paperSheet(scene, showing());
  expect(captions.startsWith(verdictSentence(scene.fit))).toBe(true);
  expect(captions.match(/were not tested/g)).toHaveLength(1);
  const names = rows.flatMap(({ panels }) => panels.map(({ name }) => name));
  expect(names.filter((name) => /Gains|Switches/.test(name))).toEqual(['Gains']);
});
