import { expect, test } from 'vitest';
import { analyseStates } from '../../../core/analysis/analyse.ts';
import type { Dataset } from '../../../core/data/dataset.ts';
import { fitReport } from '../../../core/figures/report.ts';
import { simulateStates } from '../analysis/scenarios.ts';
import { exampleFit } from './example.ts';

/** The page without its code, and the figures in it. */
function report(more: Partial<Dataset> = {}) {
  const { timeline, z } = simulateStates({ trials: 30 }, 1);
  const { dataset, fit } = exampleFit(timeline, z, more);
  const html = fitReport(dataset, fit, analyseStates(dataset, { z }));
  const specs = [...html.matchAll(/<script type="application\/json">(.*?)<\/script>/g)];
  return {
    html,
    page: html.replace(/<script.*?<\/script>/gs, ''),
    figures: specs.map(([, spec]) => JSON.parse(spec)),
  };
}

test('the report holds the recipe, the model, the scores, the warnings and the figures', () => {
  const { page, figures } = report();
  for (const text of [
    'VISp, CA1',
    '6 trials',
    '8, of at most 12',
    'γ = 5 per s',
    '-1234.6 nats',
    'rarely used',
    '2.5, fixed',
    'Staying σ</dt><dd>1.5, learned',
    'The order of the states means nothing',
  ]) {
    expect(page).toContain(text);
  }
  expect(figures).toHaveLength(8);
  expect(page.match(/<figcaption>\w/g)).toHaveLength(8);
});

test('it carries plotly, and loads nothing', () => {
  const { html, page } = report();
  expect(html).toContain('plotly.js (cartesian');
  expect(page).toContain("default-src 'none'");
  expect(page).not.toMatch(/(src|href)=/);
});

test('only simulated data is labelled as such', () => {
  expect(report({ simulated: true }).page).toContain('Simulated data');
  expect(report().page).not.toContain('Simulated');
});

test('an array source with no events is described as one', () => {
  const { page, figures } = report({ recipe: null, binSeconds: null, events: [] });
  expect(page).toContain('12, as in the source');
  expect(page).toContain('no task events');
  expect(figures).toHaveLength(7);
});

test("the user's text stays text", () => {
  const name = '</script><i>x';
  const events = [20, 500].map((bin) => ({ name, bins: new Float64Array(30).fill(bin) }));
  const { html, figures } = report({ name, alignedTo: name, warnings: [name], events });
  expect(html).not.toContain('<i>x');
  expect(figures[1].layout.title.text).toBe('&lt;/script&gt;&lt;i&gt;x');
});
