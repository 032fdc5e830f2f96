import type { Data } from 'plotly.js';
import { medianTrialBins, type Mode } from '../../analysis/dynamics/linear-dynamics.ts';
import { range } from '../../numerics/matrices.ts';
import type { Figure } from '../plot/figure.ts';
import { gridOf, inPanel } from '../plot/grid.ts';
import { type DynamicsScene, dynamicsOf, fixedPointText, type Point, polylines } from './latent-plane.ts';
import { stateFill, stateText, stateTick } from '../plot/state-look.ts';
import { axis, GREY, heading, INK, layout, rowAxis, stateLabel } from '../plot/style.ts';
import { counted, fixed, rounded, timeUnit } from '../wording.ts';
import type { Entry, TextTable } from '../entry.ts';
import { dots } from '../plot/traces.ts';

const FLAG_TEXT = { unstable: 'unstable', slow: 'longer than a trial' };
const SYMBOLS = { unstable: 'triangle-up', slow: 'diamond', none: 'circle' };

const frequencyUnit = (binSeconds: number | null): string => (binSeconds === null ? 'cycles/bin' : 'Hz');

/** In seconds and hertz, or in bins where their width is unknown. A mode that never decays has no time constant. */
function modeTimes(
  { timeConstantBins, cyclesPerBin }: Mode,
  binSeconds: number | null,
): { timeConstant: number | null; frequency: number } {
  const bin = binSeconds ?? 1;
  return {
    timeConstant: Number.isFinite(timeConstantBins) ? timeConstantBins * bin : null,
    frequency: cyclesPerBin / bin,
  };
}

/** Each state's eigenvalues in the complex plane, beside their time constants. */
export function eigenvalueFigure({ timeline, states, names, highlight }: DynamicsScene): Figure {
  const { offsets, binSeconds } = timeline;
  const { unit, time } = timeUnit(binSeconds);
  const trial = time(medianTrialBins(offsets));
  const hertz = frequencyUnit(binSeconds);
  const all = states.flatMap(({ state, modes }, row) =>
    modes.map((mode) => ({ state, row, ...mode, ...modeTimes(mode, binSeconds) })),
  );
  type Key = 'real' | 'imaginary' | 'timeConstant' | 'row';
  const points = (modes: typeof all, panel: number, ...keys: [x: Key, y: Key]): Data => {
    const [x, y] = keys.map((key) => modes.map((mode) => mode[key]));
    return dots(x, y, {
      ...inPanel(panel),
      marker: {
        color: modes.map(({ state }) => stateFill(state, { highlight })),
        symbol: modes.map(({ flag }) => SYMBOLS[flag ?? 'none']),
        size: modes.map(({ flag }) => (flag ? 10 : 8)),
        opacity: 1,
        line: { color: INK, width: 0.5 },
      },
      hovertext: modes.map(
        ({ state, timeConstant, frequency, flag }) =>
          `${stateText(state, { names })}: ${rounded(timeConstant ?? Infinity)} ${unit}, ${rounded(frequency)} ${hertz}${flag ? `, ${FLAG_TEXT[flag]}` : ''}`,
      ),
      hoverinfo: 'text',
    });
  };
  const guide = (line: Point[], panel: number): Data =>
    polylines([line], { ...inPanel(panel), line: { color: GREY, width: 1, dash: 'dot' } });

  const conjugates = all
    .filter(({ imaginary }) => imaginary > 0)
    .map((mode) => ({ ...mode, imaginary: -mode.imaginary }));
  const reals = [1, ...all.map(({ real }) => real)];
  const height = Math.max(...all.map(({ imaginary }) => imaginary));
  const room = 0.1 * Math.max(Math.max(...reals) - Math.min(...reals), 2 * height, 0.01);
  const rows = [states.length - 0.5, -0.5];
  const flagged = (kind: Mode['flag']): number => all.filter(({ flag }) => flag === kind).length;
  const circle = range(721).map((i): Point => [Math.cos((i * Math.PI) / 360), Math.sin((i * Math.PI) / 360)]);
  const trialMark = rows.map((row): Point => [trial, row]);
  const panels = [
    {
      x: axis('Real part', { range: [Math.min(...reals) - room, Math.max(...reals) + room] }),
      y: axis('Imaginary part', { range: [-height - room, height + room], scaleanchor: 'x' }),
    },
    {
      x: axis(`Time constant (${unit})`, {
        type: 'log',
        dtick: 1,
        minor: { ticks: 'outside', ticklen: 2, tickcolor: INK },
      }),
      y: rowAxis(
        states.map(({ state }) => stateTick(state, { names })),
        { side: 'right' },
      ),
    },
  ];
  return {
    data: [
      guide(circle, 0),
      points([...all, ...conjugates], 0, 'real', 'imaginary'),
      guide(trialMark, 1),
      points(all, 1, 'timeConstant', 'row'),
    ],
    layout: layout({
      ...heading(
        'Eigenvalues and time constants',
        `${counted(all.length, 'mode')}: ${flagged('unstable')} unstable, ${flagged('slow')} more longer than a trial`,
      ),
      ...gridOf(panels, 2, { x: 0.06, y: 0 }),
    }),
    caption:
      `The eigenvalues λ of each state's A, with the unit circle, and their time constants, Δt over the size of ln |λ|; a complex pair is one mode. A triangle is unstable: it grows by a factor of e in that time. ` +
      `A diamond is slower than the median trial (${trial} ${unit}, dotted), so the data say little of its size.`,
    table: {
      columns: [
        'state',
        'real',
        'imaginary (±)',
        'modulus',
        `time constant (${unit})`,
        `frequency (${hertz})`,
        'flag',
      ],
      rows: all.map(({ state, real, imaginary, modulus, timeConstant, frequency, flag }) => [
        stateLabel(state, names),
        real,
        imaginary,
        modulus,
        timeConstant,
        frequency,
        flag && FLAG_TEXT[flag],
      ]),
    },
  };
}

/** The modes as text to read, a row to each. A state's first row has its name and its fixed point. */
export function modeTable({ timeline: { binSeconds }, states, names }: DynamicsScene): TextTable {
  const { unit } = timeUnit(binSeconds);
  return {
    title: 'Fixed points and modes',
    words: [0, 1, 5],
    caption:
      'A mode shrinks by a factor of e in its time constant, or grows so if it is unstable. ' +
      "A fixed point outside its state's data is an extrapolation: the activity does not go there in that state.",
    columns: [
      'State',
      'Fixed point',
      'Eigenvalue',
      `Time constant (${unit})`,
      `Frequency (${frequencyUnit(binSeconds)})`,
      'Flag',
    ],
    rows: states.flatMap((own) =>
      own.modes.map((mode, i) => {
        const { timeConstant, frequency } = modeTimes(mode, binSeconds);
        return [
          ...(i === 0 ? [stateLabel(own.state, names), fixedPointText(own)] : ['', '']),
          fixed(mode.real, 4) + (mode.imaginary > 0 ? ` ± ${mode.imaginary.toFixed(4)}i` : ''),
          timeConstant === null ? '∞' : String(rounded(timeConstant)),
          String(rounded(frequency)),
          mode.flag ? FLAG_TEXT[mode.flag] : '',
        ];
      }),
    ),
  };
}

export const eigenvalues: Entry = {
  id: 'eigenvalues',
  title: 'Eigenvalues',
  // An HMM's are all 0.
  applies: ({ fit }) => fit.spec.model !== 'hmm',
  follows: ['states'],
  build: (scene, chosen) => eigenvalueFigure(dynamicsOf(scene, chosen)),
  report: { height: 440 },
};

export const modes: Entry = {
  ...eigenvalues,
  id: 'modes',
  title: 'Table',
  build: (scene, chosen) => modeTable(dynamicsOf(scene, chosen)),
  report: { folded: true },
};
