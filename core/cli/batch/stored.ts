// What a task keeps for `collect`: values as a project would store them, in files that need no SQLite.
import { zipSync } from 'fflate';
import type { DataScores, SessionPart } from '../../analysis/sessions/reduce.ts';
import { writeFiles } from '../../io/writers/whole.ts';
import { damaged } from '../../io/disk/files.ts';
import { openZip } from '../../io/containers/zip.ts';
import type { FitSpec } from '../../ssm/spec.ts';
import { decode, encode } from '../../store/encoding.ts';

/** A session's `SOURCE` and `RESULTS` are in its folder. */
export const [SOURCE, RESULTS] = ['source.zip', 'results.zip'];

export interface Results {
  parts: SessionPart[];
  /** Files are named from the session's folder. */
  folds: { file: string; data: DataScores; fits: { file: string; spec: FitSpec }[] }[];
  warnings: string[];
}

const VALUE = 'value.json';

export function store(path: string, value: unknown): void {
  const { json, arrays } = encode(value);
  const members = { [VALUE]: Buffer.from(json), ...Object.fromEntries(arrays.entries()) };
  writeFiles([[path, zipSync(members, { level: 0 })]]);
}

export function load<Value>(path: string): Value {
  const members = new Map(openZip(path).map((member) => [member.name, member]));
  const read = (name: string): Buffer => {
    const member = members.get(name);
    if (!member) throw damaged(path, 'lacks one of its parts');
    return member.read();
  };
  return decode(String(read(VALUE)), (number, bytes) => bytes.set(read(String(number)))) as Value;
}
