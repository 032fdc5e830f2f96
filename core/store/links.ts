// A project's sources. A source's own record is of its first reading. Its link, which changes, says where it is now.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Dataset } from '../data/dataset.ts';
import type { Guess } from '../data/source/guesses.ts';
import type { Connection } from './connection.ts';
import { digestOf, encode } from './encoding.ts';
import { DamagedError, unlessDamaged } from './record.ts';
import type { Values } from './records.ts';
import { addItem, LINK_CHECKSUM, plain, readItem, repeatItem, writeNote } from './rows.ts';

type Source = Values['source'];
/** Its guesses name files. */
type Link = Omit<Source, 'summary'> & { guesses: Guess[] };

/** Equal for the same recording read in the same way, wherever its files are. */
function identityOf({ choices, summary, fingerprint: { content, test } }: Source): string {
  const answers = Object.entries(choices).filter(([id, answer]) => id !== 'trials' && answer !== undefined);
  const open = summary.guesses.filter(({ status }) => status === 'unsettled').map(({ id }) => id);
  return digestOf(encode([content, test, answers.sort(), open]));
}

export const firstReading = (file: Connection, id: number): Omit<Source, 'fingerprint'> =>
  readItem(file, 'source', id);

export function readSource(file: Connection, id: number): Source {
  const { summary } = firstReading(file, id);
  const [row] = file.all<{ value: string; checksum: string | null }>(
    'SELECT links.value, notes.value AS checksum FROM links LEFT JOIN notes ON notes.item = links.item AND key = ? WHERE links.item = ?',
    LINK_CHECKSUM,
    id,
  );
  const link =
    row && (row.checksum === null || Number(row.checksum) === crc32(row.value)) && plain(row.value);
  if (!link)
    throw new DamagedError(
      'This item is damaged: its place and its answers are lost. Open the source again.',
    );
  const { guesses, ...place } = link as Link;
  return { ...place, summary: { ...summary, guesses } };
}

export function setLink(file: Connection, id: number, source: Source): void {
  const { summary, ...place } = source;
  const { json } = encode({ ...place, guesses: summary.guesses } satisfies Link);
  file.transaction(() => {
    file.run('INSERT OR REPLACE INTO links VALUES (?, ?, ?)', id, identityOf(source), json);
    writeNote(file, id, LINK_CHECKSUM, crc32(json));
  });
}

/** Only new work needs the source to be at its path still. One that the project has at a path that is gone is relinked. */
export function addReading(file: Connection, source: Source, name: string): number {
  const [{ summary, choices, testPath }, path] = [source, resolve(source.path)];
  const twinAt = (id: number): { id: number; path: string; first: string } => ({
    id,
    path: readSource(file, id).path,
    first: firstReading(file, id).path,
  });
  const twins = file
    .all<{ item: number }>('SELECT item FROM links WHERE identity = ?', identityOf(source))
    .flatMap(({ item }) =>
      unlessDamaged(
        () => twinAt(item),
        () => [],
      ),
    );
  const isHere = existsSync(path);
  const same =
    twins.find((twin) => twin.path === path) ??
    twins.find((twin) => twin.first === path || (isHere && !existsSync(twin.path)));
  const id = same
    ? repeatItem(file, same.id)
    : addItem(file, 'source', null, name, { path, summary, choices, testPath });
  // Results from another computer do not undo a relinking.
  if (!same || isHere) setLink(file, id, { ...source, path });
  return id;
}

/**
 * A dataset names its source's folder and file of trials. Those of a relinked source keep the names that its
 * first has, so that the same data is still the same dataset, and its folds still belong together.
 */
export function namesBeforeMove(file: Connection, sourceId: number): Partial<Dataset> {
  const [row] = file.all<{ names: string }>(
    `SELECT json_object('name', dataset.value -> '$.name', 'choices', dataset.value -> '$.choices') AS names
    FROM links JOIN items source ON source.id = item JOIN items dataset ON dataset.parent = item
    WHERE item = ? AND dataset.kind = 'dataset' AND json_valid(dataset.value)
      AND json_extract(links.value, '$.path', '$.choices') != json_extract(source.value, '$.path', '$.choices')
    ORDER BY dataset.id LIMIT 1`,
    sourceId,
  );
  if (!row) return {};
  const { name, choices } = plain(row.names) as Dataset;
  return { name, choices: choices ?? undefined };
}
