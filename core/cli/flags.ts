// From the text of flags to settings. The schemas decide what is valid.
import { resolve } from 'node:path';
import { z } from 'zod';
import { IRSLDS_DEFAULTS } from '../analysis/compare/candidate.ts';
import { type PriorSpec, priorSpec } from '../analysis/dynamics/prior-spec.ts';
import type { Dataset } from '../data/dataset.ts';
import { type ImportChoices, importChoices, NONE, type Question, QUESTIONS } from '../data/source/guesses.ts';
import { type DatasetRecipe, datasetRecipe, suitsArrays } from '../data/selection/recipe.ts';
import { type DecodeSpec, decodeSpec } from '../decoding/spec.ts';
import { UserError } from '../errors.ts';
import { type FitSpec, fitSpec } from '../ssm/spec.ts';
import { EXPORT_KINDS, EXPORTS, type ExportKind } from '../store/exports/export-kinds.ts';
import {
  type ApplySpec,
  applySpec,
  type ForecastSpec,
  forecastSpec,
  type SampleSpec,
  sampleSpec,
} from '../operations/fit-uses.ts';
import { sweepProblem, type SweepSpec, sweepSpec } from '../operations/sweep-spec.ts';
import { threadCount } from '../operations/threads.ts';
import { firstItem, listItems } from './lists.ts';

/** As commander gives them: by camel-case name, and only those that were typed. */
export type Flags = Record<string, string | string[] | true | undefined>;

type Convert = (text: string) => unknown;
/** For each setting, its flag and how the flag's text is read. */
type FlagTable<Settings> = { [Key in keyof Settings]-?: [flag: string, convert: Convert] };

const asText: Convert = (text) => text;
const asList = (text: string): string[] => listItems(text).map((item) => item.text);
const asListOrNone: Convert = (text) => (['', NONE].includes(text) ? [] : asList(text));
/** Text that is no number stays text, for the schema to refuse. */
const asNumber = (text: string): number | string =>
  text.trim() === '' || Number.isNaN(Number(text)) ? text : Number(text);

function asWindow(text: string): unknown {
  const edges = asList(text).map(asNumber);
  if (edges.length === 2) return edges;
  throw new UserError(`--window ${text}: give a start and a stop in seconds, as in --window=-0.5,1.5.`);
}

function asCondition(text: string): unknown {
  const [name, list] = firstItem(text, '=');
  if (!(name.text || name.quoted) || !list)
    throw new UserError(`--condition ${text}: give a name and values, as in --condition choice=-1,1.`);
  const words: Record<string, number | null> = { nan: null, true: 1, false: 0 };
  const values = listItems(list).map(({ text: value, quoted }) => {
    if (quoted) return value;
    return Object.hasOwn(words, value.toLowerCase()) ? words[value.toLowerCase()] : asNumber(value);
  });
  return { name: name.text, values };
}

function asInput(text: string): unknown {
  const [, kind, rest] = /^(event|behaviour):(.+)$/.exec(text) ?? [];
  if (kind === 'behaviour') return { kind, name: rest };
  if (kind === 'event') {
    const [, name = rest, seconds] = /^(.+):([-\d.]+)$/.exec(rest) ?? [];
    return { kind, name, seconds: seconds && asNumber(seconds) };
  }
  throw new UserError(`--input ${text}: give event:NAME, event:NAME:SECONDS or behaviour:NAME.`);
}

function asRoles(text: string): unknown {
  const roles: [string, string][] = [];
  for (let rest: string | undefined = text; rest !== undefined;) {
    const [name, after] = firstItem(rest, '=');
    if (after === undefined)
      throw new UserError(`--roles ${text}: give a name and a role, as in --roles depth=area.`);
    const [role, others] = firstItem(after, ',');
    roles.push([name.text, role.text]);
    rest = others;
  }
  return Object.fromEntries(roles);
}

const ANSWERS: Record<Question['kind'], Convert> = {
  // The project is opened from other folders too.
  file: (text) => (text === NONE ? text : resolve(text)),
  number: asNumber,
  one: asText,
  several: asListOrNone,
  roles: asRoles,
};

/** Each flag is the name of its guess. */
const CHOICE_FLAGS = Object.fromEntries(
  Object.entries(QUESTIONS).map(([id, { kind }]) => [id, [id, ANSWERS[kind]]]),
) as FlagTable<ImportChoices>;

const SPEC_FLAGS: FlagTable<FitSpec> = {
  model: ['model', (text) => text.toLowerCase()],
  states: ['states', asNumber],
  latents: ['latents', asNumber],
  emissions: ['emissions', asText],
  memory: ['memory', asText],
  alpha: ['alpha', asNumber],
  gamma: ['gamma', asNumber],
  kappa: ['kappa', asNumber],
  decay: ['decay', asNumber],
  keepStates: ['keepStates', Boolean],
  seed: ['seed', asNumber],
  starts: ['starts', asNumber],
  iterations: ['iterations', asNumber],
};

const RECIPE_FLAGS: FlagTable<DatasetRecipe> = {
  areas: ['areas', asList],
  qualities: ['qualities', asListOrNone],
  excludeUnits: ['excludeUnits', asList],
  keepUnstable: ['keepUnstable', Boolean],
  minRate: ['minRate', asNumber],
  conditions: ['condition', asCondition],
  align: ['align', asText],
  until: ['until', asText],
  window: ['window', asWindow],
  binSeconds: ['bin', asNumber],
  components: ['components', asNumber],
  inputs: ['input', asInput],
  holdout: ['holdout', asNumber],
  fold: ['fold', asNumber],
};

/** The key in `Flags` of any setting. */
export const flagOf = (setting: string): string =>
  RECIPE_FLAGS[setting as keyof DatasetRecipe]?.[0] ?? setting;

/** A key of `Flags` as it is typed. */
export const spell = (flag: string): string =>
  `--${flag.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

function parse<Settings>(schema: z.ZodType<Settings>, table: FlagTable<Settings>, flags: Flags): Settings {
  const settings = Object.entries<[string, Convert]>(table).flatMap(([key, [flag, convert]]) => {
    const typed = flags[flag];
    if (typed === undefined) return [];
    return [[key, Array.isArray(typed) ? typed.map(convert) : convert(String(typed))]];
  });
  const result = schema.safeParse(Object.fromEntries(settings));
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  const [flag] = table[path[0] as keyof Settings];
  throw new UserError(`${spell(flag)} ${flags[flag]}: ${message}.`);
}

export const parseSpec = (flags: Flags): FitSpec => parse(fitSpec, SPEC_FLAGS, flags);
export const parseRecipe = (flags: Flags): DatasetRecipe => parse(datasetRecipe, RECIPE_FLAGS, flags);
export const parseChoices = (flags: Flags): ImportChoices => parse(importChoices, CHOICE_FLAGS, flags);

export function parseApply(flags: Flags): ApplySpec {
  const { conditions, align, until, window } = RECIPE_FLAGS;
  return parse(applySpec, { conditions, align, until, window }, flags);
}

export function parseDecode(flags: Flags): DecodeSpec {
  const own: FlagTable<Omit<DecodeSpec, keyof DatasetRecipe>> = {
    variant: ['variant', asText],
    kinematics: ['kinematics', asList],
    split: ['split', asText],
  };
  return parse(decodeSpec, { ...RECIPE_FLAGS, ...own }, flags);
}

/** For settings that are all numbers. */
function parseNumbers<Settings>(schema: z.ZodType<Settings> & { shape: object }, flags: Flags): Settings {
  const table = Object.keys(schema.shape).map((key) => [key, [flagOf(key), asNumber]]);
  return parse(schema, Object.fromEntries(table), flags);
}

export const parseSample = (flags: Flags): SampleSpec => parseNumbers(sampleSpec, flags);
export const parseForecast = (flags: Flags): ForecastSpec => parseNumbers(forecastSpec, flags);
export const parsePrior = (flags: Flags): PriorSpec => parseNumbers(priorSpec, flags);

/** fit.npz, and what `--export` adds. */
export function parseExports(flags: Flags): ExportKind[] {
  const schema = z.object({ kinds: z.array(z.enum([...EXPORT_KINDS, 'csv'])).default([]) });
  const { kinds } = parse(schema, { kinds: ['export', asList] }, flags);
  return EXPORT_KINDS.filter(
    (kind) =>
      kind === 'npz' || kinds.includes(kind) || (EXPORTS[kind].extension === 'csv' && kinds.includes('csv')),
  );
}

export function parseThreads(flags: Flags): number | undefined {
  return parseNumbers(z.object({ threads: threadCount }), flags).threads;
}

export function parseAtOnce(flags: Flags): number | undefined {
  return parseNumbers(z.object({ atOnce: z.int().min(1).optional() }), flags).atOnce;
}

/** Refuses the flags that have no meaning for an array source, or for signals. */
export function refuseSessionFlags(path: string, { recipe, signalKind }: Dataset, flags: Flags): void {
  if (signalKind && Number(flags.minRate) > 0)
    throw new UserError(`${path} holds ${signalKind}, which has no rate of spikes. Leave out --min-rate.`);
  const typed = Object.entries(RECIPE_FLAGS)
    .filter(([setting, [flag]]) => !suitsArrays(setting) && flags[flag] !== undefined)
    .map(([, [flag]]) => spell(flag));
  if (recipe === null && typed.length > 0)
    throw new UserError(
      `${path} is an array source, which is fitted as it is. Leave out ${typed.join(' and ')}.`,
    );
}

/** `--model`, `--states` and `--latents` are lists. The other flags of a fit go to every fit. */
export function parseSweep(flags: Flags): SweepSpec {
  const numbers: Convert = (text) => asList(text).map(asNumber);
  const lists = parse(
    sweepSpec.omit({ shared: true }),
    {
      models: ['model', (text) => asList(text.toLowerCase())],
      states: ['states', numbers],
      latents: ['latents', numbers],
      seeds: ['seeds', asNumber],
      folds: ['folds', asNumber],
    },
    flags,
  );
  const sweep = {
    ...lists,
    shared: parseSpec({ ...flags, model: undefined, states: undefined, latents: undefined }),
  };
  const idle = Object.keys(IRSLDS_DEFAULTS).find((flag) => flags[flag] !== undefined);
  if (idle && !sweep.models.includes('irslds'))
    throw new UserError(`Only an irSLDS has ${spell(idle)}. Leave that out, or add irslds to --model.`);
  const problem = sweepProblem(sweep);
  if (problem) throw new UserError(problem);
  return sweep;
}
