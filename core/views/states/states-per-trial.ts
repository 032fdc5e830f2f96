import type { CountTrend, StateCounts } from '../../analysis/results.ts';
import type { Figure } from '../plot/figure.ts';
import { ACCENT, GREY, axis, countTicks, heading, layout } from '../plot/style.ts';
import { counted, pText, uncorrectedText } from '../wording.ts';
import type { Entry } from '../entry.ts';
import { dots, line } from '../plot/traces.ts';

function describeTrend({ degree, interiorKnots, draws, pUncorrected, lengthAdjusted }: CountTrend): string {
  return (
    `The line is the best of several splines (degree ${degree}, ${counted(interiorKnots, 'interior knot')}). ` +
    (lengthAdjusted
      ? 'It is adjusted for trial length, and R² is the share of the variance that length leaves. '
      : '') +
    `p is from ${draws} draws of autocorrelated series with no trend, and allows for the trend's shape not being known. ` +
    `The splines' smallest F-test gives p ${uncorrectedText(pUncorrected)}, which is uncorrected and overstates the evidence.`
  );
}

/** The number of states that each trial uses, over the session, with its spline. */
export function statesPerTrial({ trialNumbers, perTrial, trend, untestable }: StateCounts): Figure {
  const trials = Array.from(trialNumbers, (number) => number + 1);
  const most = perTrial.reduce((highest, count) => Math.max(highest, count), 1);
  const n = counted(trials.length, 'trial');
  const data = [
    dots(trials, Array.from(perTrial), {
      name: 'Trials',
      marker: { color: GREY, size: trials.length > 400 ? 4 : 5, opacity: 0.6 },
      hovertemplate: 'Trial %{x}: %{y}<extra></extra>',
    }),
  ];
  if (trend) {
    const style = { color: ACCENT, width: 2.5 };
    data.push(line(trials, Array.from(trend.spline), { name: 'Spline', line: style, hoverinfo: 'skip' }));
  }
  const results = trend
    ? `R² = ${trend.r2.toFixed(2)}, p = ${pText(trend.p)}, n = ${n}; null: autocorrelated noise`
    : `n = ${n}. ${untestable}`;

  return {
    data,
    layout: layout({
      ...heading('States per trial', results),
      xaxis: axis('Trial', countTicks(trials[trials.length - 1] - trials[0])),
      yaxis: axis('Distinct states', { range: [0.5, most + 0.5], ...countTicks(most) }),
    }),
    caption:
      `The number of distinct states on each trial's most probable path, after its first bin, in ${n}. ` +
      (trend ? describeTrend(trend) : untestable),
    table: {
      columns: ['trial', 'states', 'spline'],
      rows: trials.map((trial, i) => [trial, perTrial[i], trend?.spline[i] ?? null]),
    },
  };
}

export const stateCounts: Entry = {
  id: 'counts',
  title: 'States per trial',
  build: ({ analyses }) => statesPerTrial(analyses.stateCounts),
  report: { height: 360 },
  sheet: {
    row: 'tests',
    variants: ({ dataset, fit }) => (dataset.trialNumbers.length > 1 && fit.model.K > 1 ? [{}] : []),
  },
};
