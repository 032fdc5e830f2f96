import { expect, test } from 'vitest';
import { buildDataset } from '../../../core/data/build.ts';
import { channelNames } from '../../../core/data/dataset.ts';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { frameOf, sessionInFrame } from '../../../core/data/preprocessing/saved-frame.ts';
import { makeSession, noTrials } from '../../../core/data/session/session.ts';
import { summariseSession } from '../../../core/data/source/summarise.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { STARTS, steadySession } from './sessions.ts';

const [RATE, FRAMES, CELLS] = [15.49, 600, 4];

/** White noise from 96 s on. Each time is off by up to `jitter` of a frame. */
function imaged({ jitter = 0, trials = noTrials(), dropped = [] } = {}) {
  const { uniform } = seededRandom(3);
  const frames = [...Array(FRAMES).keys()].filter((frame) => !dropped.includes(frame));
  const times = Float64Array.from(frames, (frame) => 96 + (frame + jitter * (2 * uniform() - 1)) / RATE);
  const values = Float32Array.from({ length: frames.length * CELLS }, uniform);
  const units = [3, 5, 8, 13].map((id) => ({
    id: String(id),
    probe: null,
    area: id < 6 ? 'V1' : 'LM',
    quality: null,
  }));
  const spikes = units.map(() => new Float64Array(0));
  return makeSession({ name: 'imaged', units, spikes, trials, signals: { kind: 'ΔF/F', times, values } });
}

const build = (session, settings = {}) => buildDataset(session, datasetRecipe.parse(settings));
const { trials } = steadySession();

test.each([0, 0.2])('signals are fitted as they are, with times that are off by %s of a frame', (jitter) => {
  const session = imaged({ jitter });
  const dataset = build(session);
  expect(dataset.y).toEqual(Float64Array.from(session.signals.values));
  expect(dataset.binSeconds).toBeCloseTo(1 / RATE, 4);
  expect(dataset).toMatchObject({ population: null, recipe: { components: null }, warnings: [] });
  expect(channelNames(dataset)[1]).toBe('Unit 5, V1');
  expect(build(session, dataset.recipe).y).toEqual(dataset.y);
});

test('aligned trials hold consecutive frames, from the first in the window', () => {
  const session = imaged({ trials });
  const { y, offsets, units } = build(session, { window: [0, 1], areas: ['LM'] });
  expect(units.map(({ id }) => id)).toEqual(['8', '13']);
  STARTS.forEach((start, trial) => {
    const first = Math.ceil((start + 1 - 96) * RATE - 1e-6);
    const expected = session.signals.values
      .slice(CELLS * first, CELLS * (first + 15))
      .filter((_, i) => i % 4 > 1);
    expect([...y.subarray(2 * offsets[trial], 2 * offsets[trial + 1])]).toEqual([...expected]);
  });
});

test('a wider bin is the mean of its frames, each by its share', () => {
  const session = imaged();
  const frame = (n) => session.signals.values[CELLS * n];
  expect(build(session, { binSeconds: 3 / RATE }).y[CELLS]).toBeCloseTo(
    (frame(3) + frame(4) + frame(5)) / 3,
    9,
  );
  const { y } = build(session, { binSeconds: 2.5 / RATE });
  expect(y[CELLS]).toBeCloseTo((frame(2) / 2 + frame(3) + frame(4)) / 2.5, 6);
  expect(() => build(session, { binSeconds: 0.02 })).toThrow(/a value every 0.0645578 s/);
});

test('dropped frames are missing, and the others keep their places', () => {
  const session = imaged({ dropped: [10, ...Array.from({ length: 30 }, (_, n) => 100 + n)] });
  const { y } = build(session);
  expect(y).toHaveLength(FRAMES * CELLS);
  expect(y.filter((value) => !Number.isNaN(value))).toEqual(Float64Array.from(session.signals.values));
  expect([y[10 * CELLS], y[100 * CELLS], y[129 * CELLS]]).toEqual([NaN, NaN, NaN]);
});

test('a cell with no value is left out by name', () => {
  const session = imaged();
  session.signals.values.forEach((_, at, values) => at % CELLS === 2 && (values[at] = NaN));
  expect(build(session)).toMatchObject({
    channels: 3,
    warnings: [expect.stringMatching(/left out: 1 \(8\)/)],
  });
});

test.each([null, 2])('a fit with %s components is applied through the same channels', (components) => {
  const session = imaged({ trials });
  const dataset = build(session, { components });
  expect(dataset.channels).toBe(components ?? CELLS);
  expect(sessionInFrame(session, frameOf(dataset)).y).toEqual(dataset.y);
  expect(() => sessionInFrame(steadySession(), frameOf(dataset))).toThrow(
    /fit is of ΔF\/F, and steady holds spikes/,
  );
});

test('a summary shows the signals and their mean', () => {
  const { units, sampling, preview, diagnosis } = summariseSession(imaged({ trials }), 'test');
  expect([units.length, sampling.samples, diagnosis]).toEqual([CELLS, FRAMES, null]);
  expect(units[0].mean).toBeCloseTo(0.5, 1);
  expect(preview.whole.scores.every(Number.isFinite)).toBe(true);
  for (const mean of preview.eventRates[0].rate) expect(Math.abs(mean - 0.5)).toBeLessThan(0.2);
});
