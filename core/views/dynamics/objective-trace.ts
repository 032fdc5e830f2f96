import type { Figure } from '../plot/figure.ts';
import { ACCENT, axis, countTicks, layout } from '../plot/style.ts';
import type { Entry } from '../entry.ts';
import { line } from '../plot/traces.ts';

/** One value per iteration, of a finished fit or of one under way. */
export function objectiveTrace(objective: number[]): Figure {
  const iterations = objective.map((_, index) => index + 1);
  return {
    data: [
      line(iterations, [...objective], {
        mode: objective.length > 60 ? 'lines' : 'lines+markers',
        line: { color: ACCENT, width: 1.5 },
        marker: { size: 4 },
        hovertemplate: 'Iteration %{x}: %{y:,.1f} nats<extra></extra>',
      }),
    ],
    layout: layout({
      xaxis: axis('Iteration', {
        range: [0.5, Math.max(objective.length, 2) + 0.5],
        ...countTicks(objective.length),
      }),
      yaxis: axis('Objective (nats)', {
        exponentformat: 'none',
        separatethousands: true,
        showticklabels: objective.length > 0,
      }),
    }),
    caption:
      'The objective at each iteration of the final run. It shows convergence; to compare models, use the held-out score.',
    table: {
      columns: ['iteration', 'objective (nats)'],
      rows: objective.map((value, index) => [index + 1, value]),
    },
  };
}

export const convergence: Entry = {
  id: 'convergence',
  title: 'Convergence',
  build: ({ fit }) =>
    fit.objective.length > 0
      ? objectiveTrace(fit.objective)
      : 'This model was applied, and has no run of its own.',
  report: { height: 280, variants: ({ fit }) => (fit.objective.length > 0 ? [{}] : []) },
};
