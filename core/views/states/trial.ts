// One trial on one time axis, from its spikes to its states.
import { mostTuned, readoutOf } from '../../analysis/dynamics/rates.ts';
import { PART_BINS, type TrialDetail, trialDetail } from '../../analysis/trials/trial-detail.ts';
import { channelNames, type Dataset, type Population, type Timeline, unitNames } from '../../data/dataset.ts';
import { type Model, soleReadout } from '../../ssm/model.ts';
import { range } from '../../numerics/matrices.ts';
import type { Figure } from '../plot/figure.ts';
import { lanesCaption, lanesOf } from './mark-lanes.ts';
import { SPREAD, trialAxes, yAxis } from '../plot/panels.ts';
import type { StateLook } from '../plot/state-look.ts';
import { heading, layout } from '../plot/style.ts';
import {
  behaviourPanel,
  eventPanel,
  influencePanel,
  lanePanel,
  latentPanel,
  type Panel,
  ratePanel,
  SMOOTHING_BINS,
  spikeBin,
  spikePanel,
  statePanels,
  type TrialScene,
} from './trial-panels.ts';
import { alignedTime } from '../plot/trial-time.ts';
import { rounded, sentences } from '../wording.ts';
import { EMISSION_FAMILIES } from '../../ssm/emissions/families.ts';
import type { Entry, FitScene } from '../entry.ts';
import { byIndex, oneOf, pageOf } from '../options.ts';
import { hasLine } from './state-line.ts';

const TRIAL_PANELS = {
  spikes: 'Spikes',
  rates: 'Rates',
  latents: 'Latents',
  states: 'States',
  influence: 'Influence',
  behaviour: 'Behaviour',
};
type TrialPanel = keyof typeof TRIAL_PANELS;

/** Latents in one figure. */
const TRIAL_LATENTS = 3;
const MOST_SPIKES = 20_000;

interface TrialOptions extends StateLook {
  /** The event at time 0, where the trial has it. */
  align?: string | null;
  hidden?: TrialPanel[];
  /** The unit, or an array source's channel, with a panel of its own. null picks the most tuned. */
  source?: number | null;
  /** From 0. */
  latentPage?: number;
  /** The column of behaviour, from 0. */
  behaviour?: number;
}

type Described = Timeline &
  Pick<Dataset, 'channels' | 'trainingBins' | 'units' | 'projection'> & {
    population: Omit<Population, 'spikes'> | null;
  };

/** The units whose spikes were counted, or else the channels. */
export const sourceNames = (dataset: Described): string[] =>
  dataset.population ? unitNames(dataset.population.units) : channelNames(dataset);

function rateCaption({ population, binSeconds }: Described, model: Model): string {
  const expected =
    EMISSION_FAMILIES[soleReadout(model).family].counts &&
    'Reconstructed rates are those expected from the latents’ means and variances.';
  if (!population) return expected || 'The reconstruction is from the mean latents.';
  return (
    `One unit's observed rate is smoothed (σ = ${rounded(1000 * SMOOTHING_BINS * (binSeconds ?? 1))} ms). ` +
    (expected ||
      'Reconstructed rates go back from the mean latents through the components and the square root, as for Poisson counts.')
  );
}

export function trialFigure(
  dataset: Described,
  model: Model,
  detail: TrialDetail,
  options: TrialOptions = {},
): Figure {
  const { offsets, trialNumbers, trainingBins } = dataset;
  const { trial, first, spikes, line, z } = detail;
  const { hidden = [], latentPage = 0, align } = options;
  const firstLatent = TRIAL_LATENTS * latentPage;
  const time = alignedTime(dataset, trial, align);
  const times = range(z.length).map((bin) => time.x(first + bin + 0.5));
  const scene: TrialScene = { detail, look: options, time, times };
  const shows = (panel: TrialPanel): boolean => !hidden.includes(panel);

  const readout = readoutOf(soleReadout(model), dataset.population?.projection);
  const names = sourceNames(dataset);
  const all = range(names.length);
  const source = options.source ?? mostTuned(readout);
  const stride = Math.ceil((spikes?.bins.length || 1) / MOST_SPIKES);
  const drawn = spikes && shows('spikes') ? all.filter((unit) => unit % stride === 0 || unit === source) : [];
  const latents = shows('latents') ? range(model.D).slice(firstLatent, firstLatent + TRIAL_LATENTS) : [];
  const behaviour = detail.behaviour[options.behaviour ?? 0];
  const events = dataset.events
    .map((event, index) => ({ ...event, index }))
    .filter(({ bins }) => bins[trial] >= first && bins[trial] <= first + z.length);
  const lanes = lanesOf(dataset, offsets[trial], first, first + z.length);
  const [strip, shares] = statePanels(scene);

  const panels = [
    spikes && shows('spikes') && spikePanel(scene, spikes, drawn, source),
    shows('rates') && spikes && all.length > 1 && ratePanel(scene, readout, all, 'All units', false),
    shows('rates') && ratePanel(scene, readout, [source], names[source], true),
    ...latents.map((latent) => latentPanel(scene, latent)),
    strip,
    lanes.length > 0 && lanePanel(scene, lanes),
    shows('states') && shares,
    line && shows('influence') && influencePanel(scene, line),
    behaviour && shows('behaviour') && behaviourPanel(scene, behaviour),
    dataset.events.length > 0 && eventPanel(scene, events),
  ]
    .filter((panel): panel is Panel => Boolean(panel))
    .map((panel) => ({
      ...panel,
      more: { tickfont: { size: 10 }, fixedrange: true, ...panel.more, automargin: false },
    }));
  const drawings = panels.map(({ draw }, index) => draw(yAxis(index)));
  const axes = trialAxes(time, [first, first + z.length], panels);

  const length = offsets[trial + 1] - offsets[trial];
  const about = [
    `Trial ${trialNumbers[trial] + 1}`,
    z.length < length && `bins ${first + 1} to ${first + z.length} of ${length}`,
    trainingBins[trial] <= first && 'held out',
    align &&
      !dataset.events.some(({ name, bins }) => name === align && Number.isFinite(bins[trial])) &&
      `no ${align}`,
  ];
  const keys = [...dataset.events.map(({ name }) => name), ...(options.names ?? []), 'Interpolated state'];
  const series = panels.flatMap(({ columns = [] }) => columns);
  return {
    data: drawings.flatMap(({ data }) => data),
    layout: layout({
      ...heading(about.filter(Boolean).join(', '), ''),
      ...axes,
      xaxis: { ...axes.xaxis, automargin: false },
      // A zoom stays while the trials go by.
      uirevision: `${time.title} ${first} ${panels.map(({ title }) => title)}`,
      // The same in every trial, so that the time axis stays put from one to the next.
      margin: { ...axes.margin, t: 36, r: 60 + 6 * Math.min(40, Math.max(...keys.map((key) => key.length))) },
      shapes: drawings.flatMap(({ shapes = [] }) => shapes),
      legend: { x: 1.01, y: 1, font: { size: 11 }, traceorder: 'normal', tracegroupgap: 0 },
    }),
    caption: sentences(
      drawn.length > 0 && stride > 1 && `The spikes of one unit in ${stride} are drawn.`,
      drawn.length > 0 &&
        spikes?.counts &&
        'A tick stands for all of a unit’s spikes in one of the source’s bins.',
      shows('rates') && rateCaption(dataset, model),
      latents.length > 0 &&
        `Bands are ±${SPREAD} SD${latents.length < model.D ? `; ${latents.length} of ${model.D} latents are shown` : ''}.`,
      'The strip is the most probable path.',
      lanes.length > 0 && lanesCaption(lanes),
    ),
    leastHeight: 480,
    // A row for each value drawn, as spikes and events do not lie on the bins.
    table: {
      columns: ['series', `time (${time.unit})`, 'value'],
      rows: [
        ...series.flatMap(([name, cells]) =>
          times.map((at, bin) => [name, at, Number.isNaN(cells[bin]) ? null : cells[bin]]),
        ),
        ...events.map(({ name, bins }) => ['event', time.x(bins[trial]), name]),
        ...lanes.flatMap(({ name, isEvent, spans }) =>
          spans.flatMap(([start, stop]) =>
            isEvent
              ? [['event', time.x(start), name]]
              : [
                  ['interval start', time.x(start), name],
                  ['interval stop', time.x(stop), name],
                ],
          ),
        ),
        ...(spikes
          ? drawn.flatMap((unit) =>
              range(spikes.offsets[unit + 1] - spikes.offsets[unit]).map((i) => [
                'spike',
                time.x(spikeBin(detail, spikes, spikes.offsets[unit] + i)),
                names[unit],
              ]),
            )
          : []),
      ],
    },
  };
}

/** The window builds it itself, and has only the light parts of the scene for its options. */
export const oneTrial: Entry<FitScene, Omit<TrialOptions, keyof StateLook | 'align'> & { part: number }> = {
  id: 'trial',
  title: 'Trial',
  follows: ['trial', 'align', 'states'],
  options: {
    part({ dataset: { offsets } }, { trial, part }) {
      const wording = { label: 'Part', help: `A long trial is shown ${PART_BINS} bins at a time.` };
      return pageOf(wording, ['Bins', offsets[trial + 1] - offsets[trial], PART_BINS], part);
    },
    hidden({ dataset: { population, behaviour }, fit }, { hidden }) {
      const lacking = [
        !population && 'spikes',
        !hasLine({ fit }) && 'influence',
        !behaviour?.length && 'behaviour',
      ];
      const choices = Object.entries(TRIAL_PANELS).flatMap(([value, label]) =>
        lacking.includes(value) ? [] : { value, label },
      );
      return {
        kind: 'unticked',
        label: 'Panels',
        help: 'Hiding a panel gives the others more room.',
        choices,
        value: hidden,
      };
    },
    source({ dataset, fit: { model } }, { source }) {
      const wording = dataset.population
        ? { label: 'Unit', help: 'The unit whose rate is shown. A click on its spikes chooses it too.' }
        : { label: 'Channel', help: 'The channel that is shown.' };
      const shown = source ?? mostTuned(readoutOf(soleReadout(model), dataset.population?.projection));
      return oneOf(wording, byIndex(sourceNames(dataset)), shown);
    },
    latentPage: ({ fit }, { latentPage }) =>
      pageOf(
        { label: 'Latents', help: 'The latents that are shown.' },
        ['Latents', fit.model.D, TRIAL_LATENTS],
        latentPage,
      ),
    behaviour: ({ dataset }, { behaviour }) =>
      oneOf(
        { label: 'Behaviour', help: 'The column of behaviour that is shown.' },
        byIndex(dataset.behaviour?.map(({ name }) => name) ?? []),
        behaviour,
      ),
  },
  build: ({ dataset, fit }, chosen, values) =>
    trialFigure(dataset, fit.model, trialDetail(dataset, fit.posterior, chosen.trial, values.part), {
      ...chosen,
      ...values,
    }),
  report: { height: 820 },
};
