// What a Parquet file says of its columns beside their values: units of time, and pandas' index.
import type { FileMetaData, SchemaElement } from 'hyparquet';
import { z } from 'zod';

/** Arrow's units of time, in the order of their codes, and how many of each make a second. */
const PER_SECOND: Record<string, number> = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };
const TIME_TYPES: Record<string, number> = { MILLIS: 1e3, MICROS: 1e6, NANOS: 1e9 };
/** Codes in Arrow's Schema.fbs. */
const [ARROW_DURATION, ARROW_MILLISECOND] = [18, 1];

const name = z.union([z.string(), z.number()]).transform(String).nullable();
const pandasMetadata = z.object({
  /** A stored column's name, or a RangeIndex. */
  index_columns: z.array(z.union([z.string(), z.object({ name, start: z.number(), step: z.number() })])),
  columns: z.array(z.object({ field_name: name.optional(), numpy_type: z.string().nullish() })),
});

const entryOf = ({ key_value_metadata }: FileMetaData, key: string): string | undefined =>
  key_value_metadata?.find((entry) => entry.key === key)?.value;

function pandasOf(metadata: FileMetaData): z.infer<typeof pandasMetadata> | undefined {
  return pandasMetadata.safeParse(JSON.parse(entryOf(metadata, 'pandas') ?? 'null')).data;
}

/** The columns of durations, or of lists of them, in an Arrow schema: a FlatBuffer after a prefix of 8 bytes. */
function arrowDurations(message: Buffer): [string, number][] {
  const bytes = message.subarray(message.readInt32LE(0) === -1 ? 8 : 4);
  const follow = (at: number): number => at + bytes.readUInt32LE(at);
  /** Where a table keeps a field; 0 where it has the default. */
  const slot = (table: number, field: number): number => {
    const directory = table - bytes.readInt32LE(table);
    const offset =
      4 + 2 * field < bytes.readUInt16LE(directory) && bytes.readUInt16LE(directory + 4 + 2 * field);
    return offset ? table + offset : 0;
  };
  /** The start and the length of a field that is a string or a vector. */
  const span = (table: number, field: number): [number, number] => {
    const at = slot(table, field) && follow(slot(table, field));
    return [at + 4, at && Math.min(bytes.readUInt32LE(at), bytes.length)];
  };
  const [first, count] = span(follow(slot(follow(0), 2)), 1);
  return Array.from({ length: count }, (_, i) => follow(first + 4 * i)).flatMap((column) => {
    const [child, children] = span(column, 5);
    const values = children === 1 ? follow(child) : column;
    if (!slot(values, 2) || bytes[slot(values, 2)] !== ARROW_DURATION) return [];
    const unit = slot(follow(slot(values, 3)), 0);
    const [text, length] = span(column, 0);
    const scale = Object.values(PER_SECOND)[unit ? bytes.readInt16LE(unit) : ARROW_MILLISECOND];
    return scale ? [[bytes.toString('utf8', text, text + length), scale]] : [];
  });
}

/** Parquet has no type for durations. By a column's name, how many of its integers make a second. */
export function durationScales(metadata: FileMetaData): Map<string, number> {
  const arrow = entryOf(metadata, 'ARROW:schema');
  if (arrow) return new Map(arrowDurations(Buffer.from(arrow, 'base64')));
  return new Map(
    (pandasOf(metadata)?.columns ?? []).flatMap(({ field_name, numpy_type }) => {
      const unit = /^timedelta64\[([mun]?s)\]$/.exec(numpy_type ?? '')?.[1];
      return unit && field_name ? [[field_name, PER_SECOND[unit]]] : [];
    }),
  );
}

/** How many of a time's decoded values make a second; undefined for other types. Timestamps are decoded as seconds. */
export function timeScale({ type, converted_type, logical_type }: SchemaElement): number | undefined {
  if (logical_type?.type === 'TIME') return TIME_TYPES[logical_type.unit];
  const isStamp = logical_type?.type === 'TIMESTAMP' || converted_type?.startsWith('TIMESTAMP_');
  return isStamp || type === 'INT96' ? 1 : TIME_TYPES[converted_type?.replace('TIME_', '') ?? ''];
}

/** A RangeIndex, which pandas keeps in the metadata alone. */
export function rangeIndex(
  metadata: FileMetaData,
): { name: string | null; start: number; step: number } | undefined {
  return pandasOf(metadata)?.index_columns.find((index) => typeof index !== 'string');
}
