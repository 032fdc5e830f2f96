import { expect, it } from 'vitest';
import { parallelScanOn, withPool } from '../../../core/ssm/fit/tasks.ts';
import { copyToWorkspace } from '../../../core/numerics/kernels.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { scan } from '../../../core/numerics/scan.ts';
import { datasetOf, fit, largestGap, normals, randomModel } from './helpers.ts';
import { sampleTrials } from '../../../core/ssm/sampling/trials.ts';

const [K, rows] = [3, 30_000];
// So slow a decay that each block still feels the block before the last.
const U = { diagonal: 0.9997, offDiagonal: 1e-4 };

it.each([1, -1])(
  'scans in direction %i as the plain recurrence does, with the same bits on any threads',
  async (direction) => {
    const values = copyToWorkspace(normals(rows * K, seededRandom(1)));
    const [at, step] = [direction > 0 ? 0 : (rows - 1) * K, direction * K];
    const expected = values.slice();
    for (let row = 1; row < rows; row++) {
      const [a, b, c] = expected.subarray(at + (row - 1) * step);
      [
        U.diagonal * a + U.offDiagonal * b,
        U.diagonal * b + U.offDiagonal * (a + c),
        U.diagonal * c + U.offDiagonal * b,
      ].forEach((entry, k) => (expected[at + row * step + k] += entry));
    }
    const alone = values.slice();
    scan({ table: alone, at, step, rows, U });
    expect(largestGap(alone, expected)).toBeLessThan(1e-9);
    await withPool(2, async (pool) => {
      // The threads are up before the scan, so that they take some of it.
      await pool.map(
        'scanBlock',
        [0, 1].map(() => ({ table: values, at, step, rows: 0, U })),
      );
      scan({ table: values, at, step, rows, U }, parallelScanOn(pool));
    });
    expect(largestGap(values, alone)).toBe(0);
  },
);

it('fits a recording whose scans run in blocks to the same bits on one thread and on two', async () => {
  const { y } = sampleTrials(randomModel({ K: 2, D: 1, N: 3, law: 'irslds' }), [9000], seededRandom(1));
  const spec = { states: 2, starts: 1, keepStates: true, decay: 0.3, iterations: 3 };
  const [one, two] = await Promise.all([1, 2].map((threads) => fit(datasetOf(y, [9000]), spec, { threads })));
  expect(two.model).toEqual(one.model);
  expect(two.objective).toEqual(one.objective);
});
