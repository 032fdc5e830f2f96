// Times importing and binning a session of 60 million spikes, 2,000 units and 900 trials, and a tenth of it.
// Needs 0.8 GB of temporary disk space.
//   npm run bench -- importing
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { encodeNpy, vector } from '../../core/io/containers/npy.ts';
import { runOperation } from '../../core/operations/index.ts';
import { seededRandom } from '../../core/numerics/random.ts';
import { table } from './report.ts';

const [SPIKES, UNITS, TRIALS, TRIAL_SECONDS] = [60e6, 2000, 900, 5];
const PROBES = ['probe00', 'probe01'];

/** Independent units with log-normal rates, whose principal components are the slowest to find. */
function writeSession(folder, share, unitCount) {
  const { uniform, normal } = seededRandom(0);
  const write = (name, values) => writeFileSync(join(folder, 'alf', name), encodeNpy(vector(values)));
  for (const probe of PROBES) {
    mkdirSync(join(folder, 'alf', probe), { recursive: true });
    const tickets = Array.from({ length: unitCount / PROBES.length }, (_, unit) =>
      Array(Math.ceil(100 * Math.exp(normal()))).fill(unit),
    ).flat();
    const times = new Float64Array((share * SPIKES) / PROBES.length);
    const clusters = new Int32Array(times.length);
    const interval = (share * TRIALS * TRIAL_SECONDS) / times.length;
    for (let spike = 0; spike < times.length; spike++) {
      times[spike] = (spike + uniform()) * interval;
      clusters[spike] = tickets[Math.floor(uniform() * tickets.length)];
    }
    write(`${probe}/spikes.times.npy`, times);
    write(`${probe}/spikes.clusters.npy`, clusters);
  }
  const cues = Float64Array.from(
    { length: share * TRIALS },
    (_, trial) => trial * TRIAL_SECONDS + 1 + uniform(),
  );
  write('_ibl_trials.stimOn_times.npy', cues);
}

async function measure(job, path) {
  const [reports, before] = [[performance.now()], process.cpuUsage()];
  const report = () => void reports.push(performance.now());
  await runOperation(
    job === 'import' ? { kind: job, path } : { kind: 'dataset', source: path },
    ({ stage, fraction }) => report(stage, fraction),
  );
  report();
  const { user, system } = process.cpuUsage(before);
  const silence = Math.max(...reports.slice(1).map((time, index) => time - reports[index]));
  const times = [reports.at(-1) - reports[0], (user + system) / 1000, silence];
  return [
    ...times.map((ms) => `${(ms / 1000).toFixed(1)} s`),
    `${(process.resourceUsage().maxRSS / 1e6).toFixed(2)} GB`,
  ];
}

// Each job has a process of its own, as in the app.
if (process.argv[2] === '--job') {
  console.log(JSON.stringify(await measure(process.argv[3], process.argv[4])));
} else {
  console.log(`${cpus()[0].model}, Node ${process.versions.node}`);
  const row = table(
    'An ALF folder',
    'Spikes',
    'Units',
    'Trials',
    'Job',
    'Time',
    'CPU',
    'Longest without progress',
    'Peak memory',
  );
  for (const [share, units] of [
    [1, UNITS],
    [0.1, UNITS],
    [0.1, UNITS / 10],
  ]) {
    const folder = mkdtempSync(join(tmpdir(), 'switchyard-bench-'));
    try {
      writeSession(folder, share, units);
      for (const job of ['import', 'import and bin']) {
        const cells = execFileSync(process.execPath, [import.meta.filename, '--job', job, folder], {
          encoding: 'utf8',
        });
        row(`${(share * SPIKES) / 1e6} million`, units, share * TRIALS, job, ...JSON.parse(cells));
      }
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
}
