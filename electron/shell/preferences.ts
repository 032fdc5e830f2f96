// What the app remembers of its user, whichever project is open.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import { z } from 'zod';
import { orElse } from '../../core/errors.ts';
import { jsonText, writeFiles } from '../../core/io/writers/whole.ts';

const schema = z.object({
  theme: z.enum(['system', 'light', 'dark']).default('system'),
  /** Paths of projects, the last opened first. */
  recent: z.array(z.string()).default([]),
});
export type Preferences = z.infer<typeof schema>;

export const inUserData = (name: string): string => join(app.getPath('userData'), name);

const FILE = 'preferences.json';

function read(): Preferences {
  try {
    return schema.parse(JSON.parse(readFileSync(inUserData(FILE), 'utf8')));
  } catch {
    // The first run, or a damaged file. Neither is a reason not to start.
    return schema.parse({});
  }
}

let current: Preferences | undefined;
const listeners: (() => void)[] = [];

export const preferences = (): Preferences => (current ??= read());

export const onPreferences = (listener: () => void): void => void listeners.push(listener);

export function prefer(change: Partial<Preferences>): void {
  current = { ...preferences(), ...change };
  for (const listener of listeners) listener();
  // A full disk is no reason not to open a project.
  orElse(
    () => writeFiles([[inUserData(FILE), jsonText(current)]]),
    () => {},
  );
}
