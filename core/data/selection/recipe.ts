import { z } from 'zod';

export const UNIT_QUALITIES = ['good', 'mua', 'noise'] as const;
export const DEFAULT_COMPONENTS = 20;

/** How a session becomes a dataset. */
export const datasetRecipe = z.strictObject({
  /** Areas to keep; null keeps all. */
  areas: z.array(z.string()).nullable().default(null),
  /** Qualities to keep. None means the unlabelled alone. Where no unit has a label, all are kept. */
  qualities: z
    .array(z.enum([...UNIT_QUALITIES, 'unlabelled']))
    .overwrite((chosen) => (chosen.length > 0 ? chosen : ['unlabelled' as const]))
    .default(['good', 'mua', 'unlabelled']),
  /** Units to leave out, as "7" on any probe or as "probe00:7". A `*` stands for any text. */
  excludeUnits: z.array(z.string().min(1)).default([]),
  /** Whether to keep units that appear or vanish during the session. */
  keepUnstable: z.boolean().default(false),
  /** Spikes a second, inside the windows of the training trials. Signals have no rate. */
  minRate: z.number().min(0).default(0.5),
  /** A trial is kept if, for each entry, its value of that condition is one of `values`. */
  conditions: z
    .array(z.strictObject({ name: z.string(), values: z.array(z.union([z.number(), z.string(), z.null()])) }))
    .default([]),
  /** The event at time 0; null picks the stimulus onset. A dataset's own recipe names it. */
  align: z.string().nullable().default(null),
  /** The event that ends each trial, so that trials differ in length; null gives all one window. */
  until: z.string().nullable().default(null),
  /**
   * Seconds from the align event, but with `until` the stop counts from that event. null picks a window.
   * A dataset's own recipe states it.
   */
  window: z.tuple([z.number(), z.number()]).nullable().default(null),
  /**
   * null picks 20 ms, the nearest that a binned source allows, or the signals' own sampling interval.
   * A dataset's own recipe states it.
   */
  binSeconds: z.number().positive().nullable().default(null),
  /** Principal components. null picks 20 of the square-root counts, and leaves signals as they are. */
  components: z.int().min(1).nullable().default(null),
  /** An event is 1 in its bin and for `seconds` after it. A behaviour series gives an input for each column. */
  inputs: z
    .array(
      z.discriminatedUnion('kind', [
        z.strictObject({ kind: z.literal('event'), name: z.string(), seconds: z.number().min(0).default(0) }),
        z.strictObject({ kind: z.literal('behaviour'), name: z.string() }),
      ]),
    )
    .default([]),
  /** The share of trials held out. */
  holdout: z.number().min(0).max(0.9).default(0.2),
  /** Which trials those are. No two folds hold out the same trial. Absent, it is fold 0. */
  fold: z.int().min(0).optional(),
});

export type DatasetRecipe = z.infer<typeof datasetRecipe>;

/** What an array source takes from a recipe, beside its split. */
export const arraySelection = datasetRecipe.pick({
  areas: true,
  qualities: true,
  excludeUnits: true,
  conditions: true,
  binSeconds: true,
});

export type ArraySelection = z.infer<typeof arraySelection>;

/** Whether an array source has a use for this setting. */
export const suitsArrays = (setting: string): boolean =>
  setting in arraySelection.shape || setting === 'holdout' || setting === 'fold';
