import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { offsetsOf } from '../../../core/data/binning/bins.ts';
import { forEachRun, runsWhere } from '../../../core/data/segments.ts';

test("stays are the runs that a regular expression finds in each trial's digits", () => {
  const holds = (trials) => {
    const [z, offsets] = [trials.flat(), offsetsOf(trials.map(({ length }) => length))];
    const matches = (pattern) =>
      trials.flatMap((own, trial) =>
        [...own.join('').matchAll(pattern)].map(({ index, 0: text }) => ({
          trial,
          from: offsets[trial] + index,
          to: offsets[trial] + index + text.length,
        })),
      );
    const stays = [];
    forEachRun(z, (_, from, to, trial) => stays.push({ trial, from, to }), offsets);
    expect(stays).toEqual(matches(/(\d)\1*/g));
    expect(runsWhere(offsets, (bin) => z[bin])).toEqual(matches(/[12]+/g));
  };
  fc.assert(fc.property(fc.array(fc.array(fc.nat(2))), holds), { seed: 1 });
});
