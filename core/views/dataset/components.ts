// A dataset before any model: its principal components.
import type { AverageStep } from '../../data/averages/trial-average.ts';
import type { Components } from '../../analysis/dynamics/components.ts';
import { addScaled, sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { groupAverages, type GroupedTrials, groupingOf, reportedGroups } from '../plot/by-group.ts';
import type { Figure } from '../plot/figure.ts';
import { trialAxes } from '../plot/panels.ts';
import {
  axis,
  countTicks,
  GREY,
  heading,
  INK,
  layout,
  legendBelow,
  plainText,
  stateColor,
} from '../plot/style.ts';
import type { TrialTime } from '../plot/trial-time.ts';
import { counted, rounded } from '../wording.ts';
import type { DatasetScene, Entry } from '../entry.ts';
import { pageOf } from '../options.ts';
import { band, type BandPoint, line } from '../plot/traces.ts';

/** Components in one figure. */
const COMPONENT_PANELS = 4;

/** `population` is null for an array source and for signals, which may have a `projection` of their own. */
type Source = GroupedTrials & { population: object | null; projection?: object };

const percent = (share: number): string => `${rounded(100 * share, share < 0.1 ? 2 : 3)}%`;

const subject = ({ population, projection }: Source): string =>
  population ? "the units' square-root counts" : projection ? "the units' signals" : 'the channels';

/** Mean ± SEM in one column, in runs that end wherever there is no SEM. */
function errorRuns(steps: AverageStep[], column: number, time: TrialTime): BandPoint[][] {
  const runs: BandPoint[][] = [[]];
  for (const { centre, mean, sem } of steps) {
    if (!mean || !sem) runs.push([]);
    else runs[runs.length - 1].push([time.x(centre), mean[column] - sem[column], mean[column] + sem[column]]);
  }
  return runs.filter(({ length }) => length > 0);
}

/**
 * The mean of each component over time, in each group of trials.
 * @param first the first component shown, from 0
 * @param align the event at time 0, in place of the dataset's own
 */
export function componentCourses(
  dataset: Source,
  { scores, varianceExplained, filledIn }: Components,
  column: string | null,
  first = 0,
  align: string | null = null,
): Figure {
  const grouping = groupingOf(dataset, column, align);
  const { groups, titles, summary } = grouping;
  const P = scores.length / dataset.offsets[dataset.offsets.length - 1];
  const shown = range(P).slice(first, first + COMPONENT_PANELS);
  const { averages, time, span, notes } = groupAverages(dataset, grouping, shown.length, (bin, sums) => {
    if (Number.isNaN(scores[bin * P])) return false;
    addScaled(sums, 0, 1, scores, bin * P + first, shown.length);
    return true;
  });
  const traces = averages.flatMap((steps, group) => {
    // No states are drawn here, so their colour-blind-safe palette is free.
    const color = groups.length > 1 ? stateColor(group) : INK;
    const x = steps.map(({ centre }) => time.x(centre));
    return shown.map((_, panel) => {
      const common = { yaxis: `y${panel + 1}`, legendgroup: String(group) };
      const y = steps.map(({ mean }) => mean?.[panel] ?? null);
      return {
        band: band(errorRuns(steps, panel, time), color, { ...common, opacity: 0.2, showlegend: false }),
        line: line(x, y, {
          ...common,
          mode: steps.length > 1 ? 'lines' : 'markers',
          name: plainText(titles[group]),
          line: { color, width: 1.5 },
          showlegend: panel === 0,
        }),
      };
    });
  });
  const panels = shown.map((p) => ({ title: `PC ${p + 1} (${percent(varianceExplained[p])})` }));
  const lone = dataset.trialNumbers.length === 1;
  return {
    data: [...traces.map(({ band }) => band), ...traces.map(({ line }) => line)],
    layout: layout({
      ...heading('Principal components over time', summary),
      ...trialAxes(time, span, panels),
      showlegend: groups.length > 1,
      legend: legendBelow(),
    }),
    caption:
      `Principal components of ${subject(dataset)}, with the share of variance that each explains.` +
      (lone ? '' : ' Lines are means over trials, and bands are ±1 standard error.') +
      notes +
      (filledIn ? ' Where a bin lacks some channels, they are predicted from the others.' : ''),
    table: {
      columns: [
        'group',
        `time (${time.unit})`,
        'trials',
        ...shown.flatMap((p) => [`PC ${p + 1}`, `PC ${p + 1} SEM`]),
      ],
      rows: averages.flatMap((steps, i) =>
        steps.map(({ centre, trials, mean, sem }) => [
          groups[i].label,
          time.x(centre),
          trials,
          ...shown.flatMap((_, panel) => [mean?.[panel] ?? null, sem?.[panel] ?? null]),
        ]),
      ),
    },
  };
}

/** Each component's share of the variance, and their running total. */
export function varianceFigure(dataset: Source, { varianceExplained }: Components): Figure {
  const x = range(varianceExplained.length).map((p) => p + 1);
  const own = Array.from(varianceExplained, (share) => 100 * share);
  const total = x.map((count) => sum(own.slice(0, count)));
  const hovertemplate = 'PC %{x}: %{y:.3r}%';
  return {
    data: [
      { type: 'bar', name: 'Each', x, y: own, marker: { color: GREY }, hovertemplate },
      line(x, total, {
        mode: 'lines+markers',
        name: 'Cumulative',
        line: { color: INK, width: 1.5 },
        marker: { size: 5 },
        hovertemplate,
      }),
    ],
    layout: layout({
      ...heading(
        'Variance explained',
        `${percent(sum(varianceExplained))} by ${counted(x.length, 'component')}`,
      ),
      xaxis: axis('Principal component', countTicks(x.length)),
      yaxis: axis('Variance explained (%)', { rangemode: 'tozero' }),
      legend: legendBelow(),
    }),
    caption:
      `Each component's share of the variance of ${subject(dataset)}, over single bins of the training data. ` +
      (dataset.population
        ? 'Spiking noise is part of that variance, so short bins give small shares.'
        : `The ${dataset.projection ? 'signals' : 'channels'} are centred, not scaled.${dataset.projection ? '' : ' Models are fitted to the channels themselves.'}`),
    table: {
      columns: ['component', 'variance explained (%)', 'cumulative (%)'],
      rows: x.map((component, p) => [component, own[p], total[p]]),
    },
  };
}

export const components: Entry<DatasetScene, { componentPage: number }> = {
  id: 'components',
  title: 'Over time',
  follows: ['align', 'group'],
  options: {
    componentPage({ dataset, components }, chosen) {
      const found = components();
      const count = typeof found === 'string' ? 0 : found.scores.length / (dataset.offsets.at(-1) as number);
      const wording = { label: 'Components', help: 'The components that are drawn.' };
      return pageOf(wording, ['PCs', count, COMPONENT_PANELS], chosen.componentPage);
    },
  },
  build({ dataset, components }, { group, align }, { componentPage }) {
    const found = components();
    if (typeof found === 'string') return found;
    return componentCourses(dataset, found, group, componentPage * COMPONENT_PANELS, align);
  },
  report: { height: 460, paired: true, variants: reportedGroups },
  sheet: {
    row: 'courses',
    variants: ({ components }) =>
      typeof components() === 'string' ? [] : [{ name: 'Principal components' }],
  },
};

export const variance: Entry<DatasetScene> = {
  id: 'variance',
  title: 'Variance explained',
  build({ dataset, components }) {
    const found = components();
    return typeof found === 'string' ? found : varianceFigure(dataset, found);
  },
  report: { height: 460, paired: true },
};
