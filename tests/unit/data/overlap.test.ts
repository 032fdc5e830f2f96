import { expect, test } from 'vitest';
import { fit } from '../../../core/library/index.ts';
import { casePath, datasetAt } from './cases.ts';
import { build, poissonSession } from './sessions.ts';

const session = poissonSession(() => 10, { seconds: 90, trials: 80, spacing: 1, jitter: 0.2, length: 0.7 });

test.each([0.9, 1.2, 2, 8])(
  'with windows of %s s, no fold learns from a moment that it holds out',
  (seconds) => {
    const heldOutOnce = [0, 1, 2, 3, 4].flatMap((fold) => {
      const {
        sessionTimes,
        trainingBins,
        offsets,
        withheld = [],
      } = build(session, { window: [0, seconds], binSeconds: 0.1, fold });
      const heldOut = [...sessionTimes.filter((_, trial) => trainingBins[trial] === 0)];
      const shared = [...trainingBins].flatMap((bins, trial) =>
        Array.from({ length: bins }, (_, bin) => bin)
          .filter((bin) =>
            heldOut.some(
              (start) =>
                Math.abs(sessionTimes[trial] + (bin + 0.5) * 0.1 - start - seconds / 2) < seconds / 2 + 0.05,
            ),
          )
          .map((bin) => offsets[trial] + bin),
      );
      expect([...withheld]).toEqual(shared);
      expect([heldOut.length, shared.length < 0.15 * offsets[80]]).toEqual([16, true]);
      return heldOut;
    });
    expect(new Set(heldOutOnce).size).toBe(80);
  },
);

test('held-out time decides neither the rates nor the components', () => {
  const before = build(session, { window: [0, 2] });
  const starts = before.sessionTimes.filter((_, trial) => before.trainingBins[trial] === 0);
  const isHeldOut = (time) => starts.some((start) => time >= start && time < start + 2);
  const spikes = session.spikes.map((train) => train.filter((time, i) => i % 2 || !isHeldOut(time)));
  const { units, projection } = build({ ...session, spikes }, { window: [0, 2] }).population;
  expect(before.population).toMatchObject({ units, projection });
});

test('windows that leave nothing to learn from are refused', () => {
  const trials = { ...session.trials, events: [{ name: 'stim', times: session.trials.start.map(() => 5) }] };
  expect(() => build({ ...session, trials })).toThrow(/Shorten the window/);
});

test('on noise in overlapping windows, one latent scores better than sixteen', async () => {
  const dataset = await datasetAt(casePath('overlap'));
  const score = async (latents) =>
    (
      await fit(dataset, {
        model: 'lds',
        latents,
        iterations: 5,
        threads: 1,
        emissions: 'gaussian',
        skipVerdict: true,
      })
    ).heldOut;
  const [few, many] = [await score(1), await score(16)];
  expect([few.bins, few.logLikelihood > many.logLikelihood]).toEqual([1600, true]);
});
