// What an entry of the catalogue of figures is, and how one is drawn.
import type { Components } from '../analysis/dynamics/components.ts';
import type { Dataset } from '../data/dataset.ts';
import { UserError } from '../errors.ts';
import type { Fit } from '../ssm/result.ts';
import type { Study } from './methods/methods.ts';
import type { Control } from './options.ts';
import type { Figure } from './plot/figure.ts';
import { firstHeldOut } from './plot/trial-time.ts';
import type { Shown } from './selection.ts';

/** What a dataset's figures draw from. */
export interface DatasetScene {
  dataset: Study['dataset'];
  /** A sentence where there are none. */
  components: () => Components | string;
}

/** What a fit's figures draw from. */
export interface FitScene extends Study, DatasetScene {
  dataset: Dataset;
  fit: Fit;
}

/** Text in rows and columns, for numbers that are read rather than plotted. */
export interface TextTable {
  title: string;
  columns: string[];
  rows: string[][];
  /** The indices of the columns that hold words, and not numbers. */
  words: number[];
  caption: string;
}

/** A sentence says why there is nothing to draw. */
export type Drawn = Figure | TextTable | string;

export const isFigure = (drawn: Drawn): drawn is Figure => typeof drawn !== 'string' && 'data' in drawn;

/** The selection with its trial settled. */
export type Chosen = Shown & { trial: number };

/** Changes to the selection, one for each figure. `name` takes the place of the entry's title. */
type Variants<Scene> = (scene: Scene, shown: Shown) => (Partial<Shown> & { name?: string })[];

/** One figure, with all that its three places need to know of it. `Values` are those of its options. */
export interface Entry<Scene = FitScene, Values = object, Built = Drawn> {
  id: string;
  title: string;
  /** By default, to every fit. */
  applies?: (study: Study) => boolean;
  /** The parts of the selection that it shows. `states` are their names and the highlight. */
  follows: ('trial' | 'align' | 'group' | 'sort' | 'states')[];
  /** Each gives its control from what is stored under its name in the selection. Entries may share a name. */
  options?: { [Name in keyof Values]: (scene: Scene, chosen: Chosen) => Control<Values[Name]> };
  build: (scene: Scene, chosen: Chosen, values: Values) => Built;
  /** Without it, the report leaves the figure out. */
  report?: {
    /** In pixels. */
    height: number | ((scene: Scene) => number);
    /** Whether it takes half of the page's width. */
    paired?: boolean;
    variants?: Variants<Scene>;
    /** A paragraph after its figures. */
    summary?: (scene: Scene) => string | null;
  };
  /** Without it, the published sheet leaves the figure out. */
  sheet?: {
    row: 'rasters' | 'tests' | 'courses';
    /** `wide`: one legend serves all its panels and those after them. `none`: another panel's explains its marks. */
    legend?: 'wide' | 'none';
    variants?: Variants<Scene>;
  };
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each entry has options of its own
export type AnyEntry<Scene = FitScene, Built = Drawn> = Entry<Scene, any, Built>;

/** An entry's controls under a selection, and a function that builds it with their values. */
export function prepare<Scene extends DatasetScene, Built>(
  { options = {}, build }: AnyEntry<Scene, Built>,
  scene: Scene,
  shown: Shown,
): { controls: Record<string, Control>; draw: () => Built } {
  const chosen = { ...shown, trial: shown.trial ?? firstHeldOut(scene.dataset) };
  if (chosen.trial >= scene.dataset.trialNumbers.length)
    throw new UserError('The dataset has no such trial.');
  const controls = Object.entries(options).map(([name, option]) => [name, option(scene, chosen)] as const);
  return {
    controls: Object.fromEntries(controls),
    draw() {
      for (const [, { problem }] of controls) if (problem) throw new UserError(problem);
      return build(scene, chosen, Object.fromEntries(controls.map(([name, { value }]) => [name, value])));
    },
  };
}
