import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';

/** The files of a Phy folder of 80 s with no trials. Half of its units fire in each of two stages, and licks come at random. */
export function boutsFolder() {
  const random = seededRandom(3);
  const edges = [0, 3, 7, 10, 15, 18, 24, 27, 31, 36, 39, 45, 49, 52, 57, 61, 66, 69, 75, 80];
  const stageAt = (time) => edges.findLastIndex((edge) => edge <= time) % 2;
  const spikes = range(80_000).flatMap((ms) =>
    range(12).flatMap((unit) =>
      random.uniform() < (unit % 2 === stageAt(ms / 1000) ? 0.06 : 0.005) ? [[30 * ms, unit]] : [],
    ),
  );
  const stages = edges.slice(1).map((stop, i) => `${edges[i]},${stop},${['rest', 'run'][i % 2]}`);
  return {
    'params.py': 'sample_rate = 30000',
    'spike_times.npy': spikes.map(([time]) => time),
    'spike_clusters.npy': spikes.map(([, unit]) => unit),
    'licks.csv': [
      'time',
      ...range(60)
        .map(() => 80 * random.uniform())
        .sort((a, b) => a - b),
    ].join('\n'),
    'stages.csv': ['start,stop,stage', ...stages].join('\n'),
  };
}
