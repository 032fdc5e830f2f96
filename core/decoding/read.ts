// From a source's path to a training and a test block.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { offeredBehaviour } from '../data/session/session.ts';
import type { ImportChoices } from '../data/source/guesses.ts';
import { UserError } from '../errors.ts';
import { withVariables } from '../io/containers/open.ts';
import { sniff } from '../io/containers/sniff.ts';
import { onDisk } from '../io/disk/files.ts';
import { pairIn } from '../io/layouts/train-and-test.ts';
import { readSource, requireUsable } from '../io/source.ts';
import { sum } from '../numerics/dense.ts';
import { range } from '../numerics/matrices.ts';
import { type Block, type Movement, type Recording, split, takeRows } from './movement.ts';
import { sharedBins } from './overlap.ts';
import { readArrays } from './read-arrays.ts';
import { readSession } from './read-session.ts';
import type { Dimension } from './result.ts';
import { decodeSpec, type DecodeSpec, sessionSettings } from './spec.ts';
import { findVelocities, VELOCITY_NAME, velocityColumns, withVelocities } from './velocity.ts';

const isFile = (path: string): boolean => onDisk('read', path, () => statSync(path)).isFile();

/** Arrays are taken as they are, unless a setting asks for them to be binned or selected as a session's. */
async function readRecording(
  path: string,
  spec: DecodeSpec,
  choices: ImportChoices,
  units?: string[],
): Promise<Recording> {
  const settingsOf = (own: DecodeSpec): string => JSON.stringify(sessionSettings.strip().parse(own));
  const asTheyAre = settingsOf(spec) === settingsOf(decodeSpec.parse({})) && choices.trials === undefined;
  const isContainer = isFile(path) && /^(npz|mat)/.test(sniff(path));
  const arrays =
    isContainer && asTheyAre
      ? await withVariables(path, (variables) => readArrays(path, variables, spec.kinematics, choices))
      : null;
  if (arrays && !(arrays instanceof UserError)) return arrays;

  const source = await readSource(path, choices).catch((error: unknown) => {
    throw arrays && error instanceof UserError ? arrays : error;
  });
  const series = source.kind === 'session' ? offeredBehaviour(source.session).map(({ name }) => name) : [];
  if (arrays && (series.length === 0 || spec.kinematics?.some((name) => !series.includes(name))))
    throw arrays;
  if (source.kind !== 'session') {
    throw new UserError(
      `${basename(path)} is not a session of spikes. Name its arrays with --spikes and --kinematics, and leave out the settings for sessions.`,
    );
  }
  requireUsable(source);
  return readSession(source.session, spec, units);
}

function requireAlike(own: Recording, other: Recording): void {
  const sizes = { units: 'N', 'columns of kinematics': 'D' } as const;
  for (const [what, size] of Object.entries(sizes)) {
    if (own.block[size] === other.block[size]) continue;
    throw new UserError(
      `${own.name} has ${own.block[size]} ${what}, but ${other.name} has ${other.block[size]}. Test on a source with the same ones, in the same order.`,
    );
  }
  if (own.binSeconds && other.binSeconds && Math.abs(own.binSeconds / other.binSeconds - 1) > 1e-6) {
    throw new UserError(
      `${own.name} has bins of ${own.binSeconds} s, but ${other.name} of ${other.binSeconds} s. Bin both alike.`,
    );
  }
}

/** The units that fire at the minimum rate, or more, in the training bins. */
function activeUnits({ N, counts, times }: Block, binSeconds: number, minRate: number): number[] {
  const totals = new Float64Array(N);
  for (let at = 0; at < counts.length; at += N) for (let n = 0; n < N; n++) totals[n] += counts[at + n];
  const active = range(N).filter((n) => totals[n] >= minRate * times.length * binSeconds);
  if (active.length > 0) return active;
  throw new UserError(
    `No chosen unit reaches the minimum rate of ${minRate} spikes/s in the training bins. Lower it, or allow more units.`,
  );
}

function withUnits(block: Block, units: number[]): Block {
  const counts = new Float64Array(block.times.length * units.length);
  for (let row = 0, at = 0; at < counts.length; row++)
    for (const n of units) counts[at++] = block.counts[row * block.N + n];
  return { ...block, N: units.length, counts };
}

/** With less of the training source than this left over, the test source is the same data. */
const LEAST_APART = 0.1;

/** Trains on all of `own` that `other` does not hold too. */
function keptApart(own: Recording, other: Recording): { training: Block; test: Block; warnings: string[] } {
  const shared = sharedBins(own, other);
  const [count, bins] = [sum(shared), shared.length];
  if (count === 0) return { training: own.block, test: other.block, warnings: [] };
  const found = `The test source holds the same data as ${count} of the ${bins} training bins`;
  const isSame = bins - count < LEAST_APART * bins;
  const warning = isSame
    ? `${found}, so the scores are too good. Leave the test source out, to test on a part that is held out.`
    : `${found}. They were left out of training.`;
  const training = isSame ? own.block : takeRows(own.block, (row) => !shared[row]);
  return { training, test: other.block, warnings: [warning] };
}

export async function readMovement(
  source: string,
  testSource: string | undefined,
  spec: DecodeSpec,
  choices: ImportChoices,
): Promise<Movement> {
  const [path, testPath] = (testSource === undefined && pairIn(source)) || [source, testSource];
  const own = await readRecording(path, spec, choices);
  const { name, binSeconds, kinematics, columns } = own;
  const other =
    testPath === undefined
      ? null
      : await readRecording(testPath, { ...spec, kinematics }, { ...choices, trials: undefined }, own.units);
  if (other) requireAlike(own, other);
  const parts = other ? keptApart(own, other) : { ...split(own, spec), warnings: [] };
  let { training, test } = parts;
  // An angle may wrap in only one of the sources.
  const circles = own.circles.map((circle, column) => circle ?? other?.circles[column] ?? null);
  let { units } = own;
  const notes = [...new Set([...own.notes, ...(other?.notes ?? [])])];
  const angles = columns.filter((_, column) => circles[column]).map((column) => column.name);
  if (angles.length > 0)
    notes.push(
      `Angles that wrap are decoded by their cosine and sine, and their changes and errors go the short way round: ${angles.join(', ')}.`,
    );
  // On a circular path, x follows the change in y.
  const arePositions =
    own.fromSession && kinematics.every((series) => /pos/i.test(series) && !VELOCITY_NAME.test(series));
  const velocities = arePositions ? columns.map(() => null) : findVelocities(training, circles);
  const dimensions = velocities.map((velocityOf, column): Dimension => {
    const { name, unit } = columns[column];
    if (velocityOf === null || VELOCITY_NAME.test(name)) return { name, unit, velocityOf };
    const position = columns[velocityOf].name;
    notes.push(`${name} follows the change in ${position}, so it is shown as its velocity.`);
    return { name: `${position} velocity`, unit, velocityOf };
  });

  if (own.fromSession && binSeconds !== null) {
    const active = own.trains ? activeUnits(training, binSeconds, spec.minRate) : range(training.N);
    [training, test] = [training, test].map((block) => withUnits(block, active));
    units = active.map((n) => own.units[n]);
    if (
      velocityColumns(dimensions).length === 0 &&
      !kinematics.some((series) => VELOCITY_NAME.test(series))
    ) {
      [training, test] = [training, test].map((block) => withVelocities(block, circles, binSeconds));
      circles.push(...columns.map(() => null));
      dimensions.push(
        ...columns.map(({ name, unit }, column) => ({
          name: `${name} velocity`,
          unit: unit && `${unit}/s`,
          velocityOf: column,
        })),
      );
      notes.push('Velocity was derived from the binned position, by central differences.');
    }
  }
  const simulated = own.simulated || other?.simulated === true;
  return {
    name,
    testName: other && other.name,
    simulated,
    binSeconds,
    kinematics,
    dimensions,
    circles,
    units,
    training,
    test,
    notes,
    warnings: parts.warnings,
  };
}
