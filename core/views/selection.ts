// What the user has chosen to see of a dataset and its fits. Projects store it.
import { z } from 'zod';

const index = z.int().min(0);
const name = z.string().max(1000).nullable();
const option: z.ZodType<unknown> = z.union([z.number(), name]);

/** null, or a name that the dataset lacks, leaves the choice to the figure. Any other key is a figure's option. */
export const selection = z
  .object({
    /** Its index in the dataset, and the part of a long one. */
    trial: index.nullable().default(null),
    part: index.default(0),
    align: name.default(null),
    group: name.default(null),
    sort: name.default(null),
    descending: z.boolean().default(false),
    /** A state, from 0, and the id of the fit whose state it is. */
    highlight: index.nullable().default(null),
    highlightedFit: index.nullable().default(null),
    /** What the raster's colours stand for. */
    show: z.enum(['states', 'certainty', 'interpolated']).default('states'),
    /** The panels that a trial's figure leaves out. */
    hidden: z.array(z.enum(['spikes', 'rates', 'latents', 'states', 'influence', 'behaviour'])).default([]),
  })
  .catchall(option);
export type Selection = z.infer<typeof selection>;

export const NOTHING_CHOSEN = selection.parse({}, { jitless: true });

/** A selection as one fit's page shows it: `highlight` is that fit's, and `names` are those of its states. */
export const shown = selection.extend({ names: z.array(z.string()).default([]) });
export type Shown = z.infer<typeof shown>;

/** With the defaults for all that is not given. */
export const showing = (given: Partial<Shown> = {}): Shown => ({ ...NOTHING_CHOSEN, names: [], ...given });
