// The tables of a project. SQLite keeps the comments in the file, so that it describes itself.

/**
 * By format, from 2, which is the first that was released: what it adds. A new file takes every step, and an old one
 * those that it lacks. Never change a step. They only create tables, so an old file that cannot be written borrows empty ones.
 */
const STEPS = [
  `
CREATE TABLE items ( -- Sources, their datasets and decodings, and the datasets' fits. Only the name ever changes.
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL, -- source, dataset, fit or decoding
  parent INTEGER REFERENCES items ON DELETE CASCADE,
  name TEXT NOT NULL,
  created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
  digest TEXT NOT NULL, -- SHA-256 of the value, then of its arrays in order
  outline TEXT NOT NULL, -- JSON: the few facts that a list shows
  value TEXT NOT NULL -- JSON; {"$": "array", "number": n, ...} stands for this item's array n
) STRICT;
CREATE INDEX items_by_parent ON items (parent);

CREATE TABLE arrays ( -- Little-endian and row-major. A long array is cut into pieces.
  item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
  number INTEGER NOT NULL,
  start INTEGER NOT NULL, -- where this piece begins in the array, in bytes
  bytes BLOB NOT NULL,
  PRIMARY KEY (item, number, start)
) STRICT;

CREATE TABLE jobs ( -- Work that has given no result. A job's row goes when its result is stored.
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  parent INTEGER REFERENCES items ON DELETE CASCADE,
  name TEXT NOT NULL,
  status TEXT NOT NULL, -- pending, failed or cancelled; a pending job that no app is running was interrupted
  message TEXT, -- why it failed
  task TEXT NOT NULL -- JSON: all that is needed to run it again
) STRICT;

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL /* JSON */) STRICT;

CREATE TABLE links ( -- Where a source is now, and what its files held. This overrides the source's value.
  item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
  identity TEXT NOT NULL, -- equal for the same recording read in the same way, wherever it lies
  value TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE claims ( -- Which app has a job in its queue.
  job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  host TEXT NOT NULL,
  pid INTEGER NOT NULL,
  renewed INTEGER NOT NULL -- milliseconds since 1970
) STRICT;

CREATE TABLE repeats ( -- Items that were added again since an app last deleted them, and so must stay.
  item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE
) STRICT;
`,
  `
CREATE TABLE seals ( -- What lets each part of an item be checked by itself. An item with none is checked by its digest.
  item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
  version INTEGER NOT NULL, -- of the shape of its value
  outline INTEGER NOT NULL, -- CRC-32 of its outline
  checksums TEXT NOT NULL -- JSON: CRC-32 of the version and value, then of each array
) STRICT;

CREATE TABLE notes ( -- What is known of an item beside its value, as the names of a fit's states.
  item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
  key TEXT NOT NULL,
  value TEXT NOT NULL, -- JSON
  checksum INTEGER NOT NULL, -- CRC-32 of the value
  PRIMARY KEY (item, key)
) STRICT;
`,
];

export const FIRST_FORMAT = 2;
export const FORMAT = FIRST_FORMAT + STEPS.length - 1;

/** The statements that make the tables which a file of this format lacks. A new file has format 0. */
export const tablesAfter = (format: number): string =>
  STEPS.slice(format === 0 ? 0 : format - FIRST_FORMAT + 1).join('');
