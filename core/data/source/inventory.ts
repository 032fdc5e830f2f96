// The account of a source: each file, variable and column that was found, and what became of it.

/** What a variable or column can be taken for, each with its meaning. */
export const ROLES = {
  spikes: 'spike times, counts or other neural signals',
  unit: "a unit's id",
  trial: "a trial's id",
  start: 'when each trial or interval starts',
  stop: 'when each trial or interval ends',
  event: 'the times of an event',
  condition: 'a value for each trial',
  label: 'labels of stretches of time, such as sleep stages',
  area: "a unit's brain area",
  quality: "a unit's quality",
  probe: "a unit's probe",
  time: 'the times of samples or bins',
  behaviour: 'a measurement through the session',
  unused: 'left out',
} as const;

export type Role = keyof typeof ROLES;
export const ROLE_NAMES = Object.keys(ROLES) as Role[];

export interface InventoryItem {
  /** A file's path inside the source, or a variable's name, as `units.area`. */
  name: string;
  kind: 'file' | 'variable';
  /** Empty for a file or a single value. */
  shape: number[];
  /** `read` is a file that was read, and `other` a use that is no role, such as the sample rate. */
  role: Role | 'read' | 'other';
  /** Why it is unused, or how it was used. It may be empty where the role says all. */
  detail: string;
  /** Whether the user gave it its role. */
  chosen: boolean;
}
