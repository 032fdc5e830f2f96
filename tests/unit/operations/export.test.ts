import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import h5wasm from 'h5wasm/node';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { exportResults } from '../../../core/store/exports/export.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { build, steadySession } from '../data/sessions.ts';
import { folderWith } from '../io/files.ts';

const session = steadySession({ invalid: [[101.2, 101.3]] });
session.trials.events[1].name = '=1+1';
session.trials.conditions.push({
  name: 'state/<b>x',
  values: ['@a', '-1+1', null, ...Array(7).fill('é, "b"')],
});
const dataset = build(session, { window: [-0.2, 0.4], binSeconds: 0.1 });
const spec = fitSpec.parse({
  model: 'slds',
  states: 2,
  latents: 2,
  starts: 1,
  iterations: 1,
  emissions: 'gaussian',
  skipVerdict: true,
});
const { fit, analyses } = await runOperation({ kind: 'fit', dataset, spec, threads: 1 });
// Each trial of six bins switches once, at the cue.
fit.posterior.z = fit.posterior.z.map((_, row) => Number(row % 6 >= 2));

async function write(kind, changes = {}) {
  const path = join(folderWith(), 'fit');
  await exportResults(kind, { dataset: { ...dataset, ...changes }, fit, analyses, names: ['', '=go'] }, path);
  return path;
}

const table = async (kind) =>
  Papa.parse(readFileSync(await write(kind), 'utf8').trim(), { header: true, dynamicTyping: true }).data;

test('a row for each bin, on both clocks', async () => {
  const rows = await table('bins');
  expect(rows).toHaveLength(60);
  expect(rows[8]).toMatchObject({
    trial: 2,
    bin: 3,
    start_s: 0,
    stop_s: 0.1,
    session_start_s: 104,
    state: 2,
  });
  expect([rows[8].x_2, rows[8].p_state_1]).toEqual([fit.posterior.x[17], fit.posterior.stateProbability[16]]);
  expect(rows.flatMap(({ recorded }, row) => (recorded ? [] : [row]))).toEqual([4]);
  expect(rows.filter((row) => row.held_out)).toHaveLength(12);
});

test('a row for each stay, which never crosses a trial’s edge', async () => {
  const rows = await table('stays');
  expect(rows).toHaveLength(20);
  expect(rows[1]).toMatchObject({
    trial: 1,
    state: 2,
    start_s: 0,
    session_stop_s: 101.4,
    bins: 4,
    recorded_bins: 3,
  });
});

test('a row for each trial, in which text is never a formula', async () => {
  const rows = await table('trials');
  expect(rows[3]).toMatchObject({ trial: 4, switches: 1, share_state_2: 4 / 6, cue: 0, "'=1+1": 0.35 });
  expect(rows[0]["'=1+1"]).toBeNull();
  expect(rows.slice(0, 4).map((row) => row['state/<b>x'])).toEqual(["'@a", "'-1+1", null, 'é, "b"']);
});

test('NWB holds the states at the centres of their bins, on the session’s clock', async () => {
  const file = new h5wasm.File(await write('nwb'), 'r');
  const read = (path) => [...file.get(path).value];
  expect(read('processing/switchyard/state/timestamps').slice(5, 7)).toEqual([101.35, 103.85]);
  expect(read('processing/switchyard/state/data').slice(0, 3)).toEqual([1, 1, 2]);
  expect(read('processing/switchyard/latents/data')).toEqual([...fit.posterior.x]);
  expect(read('intervals/stays/start_time').slice(0, 3)).toEqual([100.8, 101, 103.8]);
  expect(read('intervals/trials/state_<b>x')[0]).toBe('@a');
  file.close();
});

test('the states go out under their names', async () => {
  expect((await table('bins')).slice(1, 3).map((row) => row.state_name)).toEqual(['State 1', "'=go"]);
  expect((await table('stays')).slice(0, 2).map((row) => row.state_name)).toEqual(['State 1', "'=go"]);
  expect(readFileSync(await write('mat')).includes(Buffer.from('=go', 'utf16le'))).toBe(true);
  const file = new h5wasm.File(await write('nwb'), 'r');
  expect(file.get('intervals/stays/state_name').value.slice(0, 2)).toEqual(['State 1', '=go']);
  expect(file.get('processing/switchyard/state').attrs.description.value).toContain('1 = State 1; 2 = =go');
  file.close();
});

test('an export that fails leaves the earlier file, and nothing else', async () => {
  const folder = folderWith({ 'fit.nwb': 'earlier' });
  const results = { dataset: { ...dataset, binSeconds: null }, fit, analyses };
  await expect(exportResults('nwb', results, join(folder, 'fit.nwb'))).rejects.toThrow(/bin width/);
  expect([readdirSync(folder), readFileSync(join(folder, 'fit.nwb'), 'utf8')]).toEqual([
    ['fit.nwb'],
    'earlier',
  ]);
});

test('MAT is column-major, under names that MATLAB allows', async () => {
  const bytes = readFileSync(await write('mat'));
  // After a variable's name, padded to 8 bytes, comes a tag of 8 bytes and then its values.
  const at = bytes.indexOf('state_probability') + 24 + 8;
  const values = Array.from({ length: 120 }, (_, i) => bytes.readDoubleLE(at + 8 * i));
  expect(values).toEqual(
    values.map((_, i) => fit.posterior.stateProbability[2 * (i % 60) + Math.floor(i / 60)]),
  );
  expect(bytes.includes('event__1_1')).toBe(true);
});
