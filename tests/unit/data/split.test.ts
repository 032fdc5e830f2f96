import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { foldProblem, splitOf, splitTrials } from '../../../core/data/splits/split.ts';

function heldOut(trials, holdout, fold = undefined) {
  const offsets = Int32Array.from({ length: trials + 1 }, (_, trial) => 3 * trial);
  const training = splitTrials(offsets, { holdout, fold }, new Uint8Array(3 * trials).fill(1));
  return [...training.keys()].filter((trial) => training[trial] === 0);
}

test('holds out the share asked for, but never none or all', () => {
  const holds = (trials, holdout) => {
    const { length } = heldOut(trials, holdout);
    return length >= 1 && length < trials && Math.abs(length - trials * holdout) < 1;
  };
  const shares = fc.double({ min: 0.001, max: 0.9, noNaN: true });
  fc.assert(fc.property(fc.integer({ min: 2, max: 500 }), shares, holds), { seed: 1 });
  expect(heldOut(50, 0)).toEqual([]);
});

test('spreads over the session, and over the phases of any short cycle', () => {
  const trials = heldOut(1000, 0.2);
  expect(trials.map((trial) => Math.floor(trial / 5))).toEqual([...Array(200).keys()]);
  for (const period of [2, 4, 5, 8, 10]) {
    for (let phase = 0; phase < period; phase++) {
      expect(trials.filter((trial) => trial % period === phase).length).toBeGreaterThan(80 / period);
    }
  }
});

test("a lone trial's held-out end counts only bins with data", () => {
  const observed = new Uint8Array(20).fill(1, 0, 10);
  expect([...splitTrials(Int32Array.of(0, 20), { holdout: 0.2 }, observed)]).toEqual([8]);
  expect([...splitTrials(Int32Array.of(0, 20), { holdout: 0 }, observed)]).toEqual([20]);
});

function divided(trials, holdout, more = {}) {
  const offsets = Int32Array.from({ length: trials + 1 }, (_, trial) => 3 * trial);
  const trainingBins = splitTrials(offsets, { holdout }, new Uint8Array(3 * trials).fill(1));
  return { recipe: null, offsets, trainingBins, test: null, ...more };
}

test('the folds that there is room for share no trial, and none is much smaller than the first', () => {
  const holds = (trials, holdout) => {
    const folds = [];
    while (foldProblem(divided(trials, holdout), folds.length + 1) === null)
      folds.push(heldOut(trials, holdout, folds.length));
    expect(folds[0]).toEqual(heldOut(trials, holdout));
    expect(new Set(folds.flat()).size).toBe(folds.flat().length);
    expect(folds.at(-1).length).toBeGreaterThanOrEqual(folds[0].length / 2);
  };
  const shares = fc.double({ min: 0.02, max: 0.9, noNaN: true });
  fc.assert(fc.property(fc.integer({ min: 2, max: 300 }), shares, holds), { seed: 1 });
  expect(new Set([0, 1, 2, 3, 4].flatMap((fold) => heldOut(254, 0.2, fold))).size).toBe(254);
});

test('says why there are no folds', () => {
  expect(foldProblem(divided(1, 0.2), 2)).toMatch(/lone trial/);
  expect(foldProblem(divided(50, 0), 2)).toMatch(/Nothing is held out/);
  expect(foldProblem(divided(50, 0, { test: {} }), 2)).toMatch(/y_test/);
  expect(foldProblem(divided(50, 0.2), 6)).toMatch(/10 of 50 trials held out, there is room for 5 folds/);
});

test('a dataset that does not state its split shows it by its trials', () => {
  expect(splitOf(divided(50, 0.3))).toEqual({ holdout: 0.3, fold: 0 });
});
