// NWB's series: a group with a time base and, unless it only marks times, `data`.
import { median, stepsOf } from '../../data/values.ts';
import { UserError } from '../../errors.ts';
import { MAX_COLUMNS } from '../behaviour.ts';
import { BrokenLink, follow } from '../containers/hdf5-links.ts';
import {
  attribute,
  contentOf,
  countOf,
  Dataset,
  datasetIn,
  type Group,
  readNumbers,
  shapeOf,
  wordOf,
} from '../containers/hdf5.ts';
import { sizeOf, toRowMajor } from '../containers/npy.ts';
import { type Named, namedByPath } from '../inventory.ts';

/** With only a rate to go by, data lie transposed if they are wider than any behaviour, and this many times as wide as long. */
const TRANSPOSED_RATIO = 10;

/** How `data` is laid out. NWB puts time first, but a writer may not have. */
export interface Layout {
  samples: number;
  width: number;
  transposed: boolean;
}

/** The usual time from one sample to the next. */
export const stepOf = (times: Float64Array): number => median(stepsOf(times.subarray(0, 10_000)));

/** `name` is its path, and `field` the last name in that. */
export class NwbSeries implements Named {
  readonly name: string;
  readonly field: string;
  readonly group: Group;
  /** Its neurodata type, and that of the group that holds it. */
  readonly type: string;
  readonly container: string;
  readonly data: Dataset | undefined;
  readonly timestamps: Dataset | undefined;
  /** Why its data or its times cannot be reached, as a sentence. */
  readonly broken: string | undefined;

  constructor(group: Group, path: string, container = '') {
    [this.group, this.name, this.field, this.container] = [group, path, namedByPath(path).field, container];
    this.type = wordOf(group, 'neurodata_type');
    const parts = ['data', 'timestamps'].map((name) => follow(group, name));
    [this.data, this.timestamps] = parts.map((part) => (part instanceof Dataset ? part : undefined));
    this.broken = parts.find((part) => part instanceof BrokenLink)?.reason.replace(/^It/, 'Part of it');
  }

  get unit(): string | null {
    return wordOf(this.data, 'unit') || null;
  }

  /**
   * undefined unless its data are numbers in one or two dimensions.
   * @param channels how many columns it is known to have
   */
  layout(channels?: number): Layout | undefined {
    const shape = this.data && contentOf(this.data) === 'numbers' ? shapeOf(this.data) : [];
    if (shape.length === 0 || shape.length > 2 || sizeOf(shape) === 0) return undefined;
    const [rows, columns = 1] = shape;
    const stamps = this.timestamps && countOf(this.timestamps);
    const transposed =
      stamps !== undefined
        ? rows !== stamps && columns === stamps
        : channels !== undefined
          ? columns !== channels && rows === channels
          : columns > MAX_COLUMNS && columns >= TRANSPOSED_RATIO * rows;
    return transposed
      ? { samples: columns, width: rows, transposed }
      : { samples: rows, width: columns, transposed };
  }

  /** [samples] in seconds, in the file's order. */
  times(samples: number): Float64Array {
    const [{ timestamps }, start] = [this, datasetIn(this.group, 'starting_time')];
    if (timestamps && countOf(timestamps) === samples) return new Float64Array(readNumbers(timestamps));
    const rate = Number(start && attribute(start, 'rate'));
    if (timestamps || !start || !(rate > 0))
      throw new UserError(this.broken ?? 'It has neither a time for each sample nor a rate.');
    const [first] = readNumbers(start);
    return new Float64Array(samples).map((_, sample) => first + sample / rate);
  }

  /**
   * [samples, width] in the series' own unit.
   * @param Floats what narrower numbers than float64 become
   */
  values(
    { samples, width, transposed }: Layout,
    Floats: Float32ArrayConstructor | Float64ArrayConstructor = Float64Array,
  ): Float32Array | Float64Array {
    const data = this.data as Dataset;
    const stored = readNumbers(data);
    const values = transposed ? toRowMajor(stored, [samples, width]) : stored;
    const conversion = Number(attribute(data, 'conversion') ?? 1);
    const offset = Number(attribute(data, 'offset') ?? 0);
    // A conversion stored as float32 is meant as its short decimal.
    const factor = Math.fround(conversion) === conversion ? Number(conversion.toPrecision(7)) : conversion;
    const ofChannels = datasetIn(this.group, 'channel_conversion');
    const gains = ofChannels && readNumbers(ofChannels);
    const converted =
      values instanceof Float64Array || values instanceof Floats ? values : new Floats(values);
    for (let i = 0; i < converted.length; i++)
      converted[i] = converted[i] * factor * (gains?.[i % width] ?? 1) + offset;
    return converted;
  }
}
