import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { circleOf } from '../../../core/data/binning/angles.ts';
import { resampleBehaviour } from '../../../core/data/binning/behaviour.ts';
import { readMovement } from '../../../core/decoding/read.ts';
import { decodeSpec } from '../../../core/decoding/spec.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { FIXTURES, folderWith, npzWith } from '../io/files.ts';
import { cut, decodePath, reaching } from './helpers.ts';

const CASES = join(FIXTURES, 'cases');
const TABLES = join(CASES, 'decode-copy/train');

const movementOf = (path, spec = {}, testPath = undefined, choices = {}) =>
  readMovement(path, testPath, decodeSpec.parse(spec), choices);
const columnOf = (values, width, column) => values.filter((_, at) => at % width === column);
const linesOf = (name) => readFileSync(join(TABLES, name), 'utf8').trim().split('\n');

describe('behaviour of NWB', () => {
  test('a transposed series is read, and its x is no velocity of its y', async () => {
    const { dimensions, training } = await movementOf(join(CASES, 'transposed-series/a.nwb'));
    expect(dimensions.map(({ name }) => name)).toEqual(['x', 'y', 'x velocity', 'y velocity']);
    expect(training.times.at(-1)).toBeCloseTo(64, 0);
  });

  test('a series beyond the shared limit is read when it is named', async () => {
    const path = join(CASES, 'nwb-maze-behaviour/session.nwb');
    const { kinematics, training } = await movementOf(path, { kinematics: ['hand_vel'] });
    expect([kinematics, training.D]).toEqual([['hand_vel'], 2]);
  });

  test('signals are decoded in place of counts', async () => {
    const path = join(FIXTURES, 'nwb-kinds/marks.nwb');
    const { methods, notes, binSeconds } = await decodePath(
      path,
      { kinematics: ['paw'] },
      { choices: { spikes: 'lfp' } },
    );
    expect([binSeconds, Number.isFinite(methods[0].meanR2)]).toEqual([0.1, true]);
    expect(notes.join()).toMatch(/mean lfp in a bin stands in/);
  });
});

describe('angles', () => {
  test('a heading is decoded, differenced and scored the short way round', async () => {
    const { truth, estimate, methods, coverage } = await decodePath(join(CASES, 'heading/a.nwb'));
    expect(Math.max(...columnOf(truth, 2, 1).map(Math.abs))).toBeLessThan(13.8);
    expect(columnOf(estimate, 2, 0).every((angle) => angle >= 0 && angle <= 2 * Math.PI)).toBe(true);
    expect(Math.min(methods[0].r2[0], coverage[0])).toBeGreaterThan(0.85);
  });

  const turning = (turn, least) =>
    Float64Array.from(range(1000), (i) => least + ((0.0137 * i * turn) % turn));

  test.each([
    ['hd', 'degrees', 360, 0],
    ['yaw', null, 360, -180],
    ['signal', null, 2 * Math.PI, -Math.PI],
  ])('%s in %s is not averaged across its wrap', (name, unit, turn, least) => {
    const timestamps = Float64Array.from(range(1000), (i) => i + 0.5);
    const series = { name, unit, columns: [name], timestamps, values: turning(turn, least) };
    const binned = resampleBehaviour(series, {
      runs: [{ start: 0, row: 0, bins: 100 }],
      binSeconds: 10,
      rows: 100,
    });
    const due = range(100).map((bin) => least + ((0.0137 * (10 * bin + 4.5) * turn) % turn));
    expect([...binned]).toEqual(due.map((angle) => expect.closeTo(angle, 6)));
  });

  test('a length, an angle that is unwrapped, and codes do not wrap', () => {
    const circle = (values, name, unit) => circleOf(Float64Array.from(values), 1, 0, { name, unit });
    expect(circle(turning(360, 0), 'track', 'cm')).toBeNull();
    expect(circle([0, 3, 9, 2], 'wheel', 'rad')).toBeNull();
    expect(circle([0, 6, 1, 6, 0], 'direction', null)).toBeNull();
  });
});

describe('a test source', () => {
  /** The tables from one time to another, on a clock that is `shift` later. */
  function partOf(from, to, shift = 0) {
    const rows = (name, column) => {
      const [header, ...lines] = linesOf(name);
      const kept = lines
        .map((line) => line.split(',').map(Number))
        .filter((cells) => cells[column] >= from && cells[column] < to);
      return [header, ...kept.map((cells) => cells.with(column, cells[column] + shift))].join('\n');
    };
    return folderWith({ 'spikes.csv': rows('spikes.csv', 1), 'cursor.csv': rows('cursor.csv', 0) });
  }

  test('is said to be the same data where it is a copy', async () => {
    const copy = folderWith();
    cpSync(TABLES, copy, { recursive: true });
    expect((await movementOf(TABLES, {}, copy)).warnings.join()).toMatch(
      /same data as 1619 of the 1619.*too good/,
    );
  });

  test('is kept out of training where it overlaps, whatever its clock', async () => {
    const { training, warnings } = await movementOf(partOf(0, 60), {}, partOf(40, 90, -39.987));
    expect(warnings.join()).toMatch(/same data as \d+ of.*left out of training/);
    expect(training.times.at(-1)).toBeCloseTo(40, 0);
    expect((await movementOf(partOf(0, 40), {}, partOf(40, 90, -40))).warnings).toEqual([]);
  });

  test('of arrays is kept out to the bin', async () => {
    const whole = reaching(600);
    const trainingOf = async (from) =>
      (await movementOf(npzWith(cut(whole, 0, 400)), {}, npzWith(cut(whole, from)))).training.times.length;
    expect([await trainingOf(300), await trainingOf(400)]).toEqual([300, 400]);
  });
});

test('bad trials and excluded units are left out, also of a whole recording', async () => {
  const [header, ...rows] = linesOf('trials.csv');
  const folder = folderWith({
    'spikes.csv': linesOf('spikes.csv').join('\n'),
    'cursor.csv': linesOf('cursor.csv').join('\n'),
    'trials.csv': [`${header},is_good`, ...rows.map((row, k) => `${row},${Number(k !== 1)}`)].join('\n'),
  });
  const inSecond = ({ training }) => training.times.filter((time) => time > 3.04 && time < 4.83).length;
  for (const spec of [{}, { align: 'stimOn_times', window: [0, 1] }]) {
    const movement = await movementOf(folder, { ...spec, excludeUnits: ['1'], minRate: 0 });
    expect([inSecond(movement), movement.units.slice(0, 2)]).toEqual([0, ['0', '2']]);
    expect(movement.notes.join()).toMatch(/marks them as bad: 1\./);
  }
  expect(inSecond(await movementOf(folder, {}, undefined, { goodTrials: 'none' }))).toBeGreaterThan(30);
});
