import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitTrials } from '../../../core/data/split.ts';

function heldOut(trials, holdout) {
  const offsets = Int32Array.from({ length: trials + 1 }, (_, trial) => 3 * trial);
  const training = splitTrials(offsets, { holdout }, new Uint8Array(3 * trials).fill(1));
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
