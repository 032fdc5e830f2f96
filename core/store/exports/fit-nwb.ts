// A fit on the session's clock, as NWB holds it.
import type { Dataset } from '../../data/dataset.ts';
import { UserError } from '../../errors.ts';
import type { NwbResults } from '../../io/writers/nwb.ts';
import type { ResultColumn } from '../../io/writers/table.ts';
import { MODEL_LABELS } from '../../ssm/spec.ts';
import {
  binsOf,
  column,
  recordedColumn,
  stateColumn,
  stateLabels,
  staysOf,
  stayTable,
  type Stretches,
  timesAt,
  trialColumn,
  trialsOf,
  trialTable,
} from './fit-tables.ts';
import type { FitResults } from '../records.ts';

/** [trials] When each trial's first bin starts. Where the source has no clock, the trials follow each other. */
export function clockOf({ sessionTimes, offsets, binSeconds }: Dataset): Float64Array {
  if (binSeconds === null) {
    throw new UserError(
      'NWB needs times in seconds, and this source does not state its bin width. Add bin_seconds to it, or choose another format.',
    );
  }
  return sessionTimes ?? Float64Array.from(offsets.subarray(0, -1), (row) => row * binSeconds);
}

export function fitNwb(results: FitResults): NwbResults {
  const { dataset, fit } = results;
  const { z, x, stateProbability, switchProbability } = fit.posterior;
  const starts = clockOf(dataset);
  const bins = binsOf(dataset);
  const centres = timesAt(
    dataset,
    starts,
    bins.trial,
    Float64Array.from(bins.first, (row) => row + 0.5),
  );
  // Windows may overlap, and trials need not be in order of time.
  const order = bins.first.toSorted((a, b) => centres[a] - centres[b]);

  const series = (
    { name, description, cells }: ResultColumn,
    width?: number,
  ): NwbResults['series'][number] => {
    const step = width ?? 1;
    const data = cells instanceof Int32Array ? new Int32Array(cells.length) : new Float64Array(cells.length);
    for (let at = 0; at < data.length; at++)
      data[at] = Number(cells[order[Math.floor(at / step)] * step + (at % step)]);
    return { name, description, data, shape: width ? [order.length, width] : [order.length] };
  };
  const timed = ({ trial, first, end }: Stretches, table: ResultColumn[]): ResultColumn[] => [
    column('start_time', 'The start of its first bin, in seconds', timesAt(dataset, starts, trial, first)),
    column('stop_time', 'The end of its last bin, in seconds', timesAt(dataset, starts, trial, end)),
    ...table,
  ];
  const clock = dataset.sessionTimes
    ? "Times are on the source's own clock."
    : 'The source has no clock, so its trials are laid end to end.';
  const states = stateColumn(z, bins);
  const key = stateLabels(results).map((label, state) => `${state + 1} = ${label}`);
  return {
    description: `${MODEL_LABELS[fit.spec.model]} fit of ${dataset.name}${dataset.simulated ? ' (simulated data)' : ''}, by Switchyard. ${clock} Timestamps are the centres of bins of ${dataset.binSeconds} s. The session's date is not known.`,
    timestamps: Float64Array.from(order, (row) => centres[row]),
    series: [
      series({ ...states, description: `${states.description}: ${key.join('; ')}` }),
      series(column('latents', 'The posterior means of the latents', x), fit.model.D),
      series(
        column('state_probability', 'The posterior probability of each state', stateProbability),
        fit.model.K,
      ),
      series(column('switch_probability', 'The probability of a switch into the bin', switchProbability)),
      series(trialColumn(dataset, bins)),
      series(recordedColumn(dataset, bins, 'recorded')),
    ],
    intervals: [
      {
        name: 'trials',
        description: 'The windows that were fitted',
        columns: timed(trialsOf(dataset), trialTable(results)),
      },
      {
        name: 'stays',
        description: 'Stays in one state',
        columns: timed(staysOf(dataset, z), stayTable(results)),
      },
    ],
  };
}
