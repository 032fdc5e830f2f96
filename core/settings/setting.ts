// A setting is a field of a zod schema, with its wording. Flags, forms and the library's settings all come from that.
import type { z } from 'zod';

export interface Wording {
  /** The name of its control in the app. */
  label: string;
  /** Whole sentences, for --help and for the form alike. */
  help: string;
  /** What null means, as an empty field shows it. */
  automatic?: string;
  /** A form shows the value times `scale`, in `unit`, as with seconds in ms. */
  unit?: string;
  scale?: number;
  /** Its flag, in camel case. Default: the setting's own name. */
  flag?: string;
  /** What follows the flag. FILE is a path, which is made whole. Default: by the setting's type. */
  argument?: string;
  /** Whether the word "none" is the empty list. */
  none?: boolean;
}

/** As a value: no such file, table or column, or an empty list. */
export const NONE = 'none';
/** As a flag's value: the null of a setting that is then automatic. */
export const AUTOMATIC = 'auto';

const WORDINGS = new WeakMap<z.ZodType, Wording>();

export function setting<Field extends z.ZodType>(field: Field, wording: Wording): Field {
  const own = field.clone();
  WORDINGS.set(own, wording);
  return own;
}

const innerOf = (field: z.ZodType): z.ZodType | undefined =>
  (field.def as { innerType?: z.ZodType }).innerType;

/** A field without its default, null and undefined. */
export function coreOf(field: z.ZodType): z.ZodType {
  const inner = innerOf(field);
  return inner ? coreOf(inner) : field;
}

function wordingOf(field: z.ZodType | undefined): Wording | undefined {
  return field && (WORDINGS.get(field) ?? wordingOf(innerOf(field)));
}

/** The same setting, where it needs other words. */
export const reworded = <Field extends z.ZodType>(field: Field, change: Partial<Wording>): Field =>
  setting(field, { ...(wordingOf(field) as Wording), ...change });

export type Setting = Wording & { name: string; flag: string; field: z.ZodType };

/** Each field of a schema that is a setting. */
export function settingsOf(schema: z.ZodObject): Setting[] {
  return Object.entries<z.ZodType>(schema.shape).flatMap(([name, field]) => {
    const wording = wordingOf(field);
    return wording ? [{ ...wording, name, flag: wording.flag ?? name, field }] : [];
  });
}

/** What a form's control takes. */
export type FormWording = Omit<Wording, 'flag' | 'argument' | 'none'>;

export function wordingsOf<Schema extends z.ZodObject>(
  schema: Schema,
): Record<keyof Schema['shape'], FormWording> {
  const entries = settingsOf(schema).map(({ name, label, help, automatic, unit, scale }) => [
    name,
    { label, help, ...(automatic && { automatic }), ...(unit && { unit }), ...(scale && { scale }) },
  ]);
  return Object.fromEntries(entries);
}

/** A setting's flag as it is typed: "--min-rate". */
export const flagText = ({ name, flag = name }: { name: string; flag?: string }): string =>
  `--${flag.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
