// NumPy's arrays of records, whose fields lie side by side in each row.
import { damaged } from '../disk/files.ts';
import { decodeNumbers, type Numbers, readNpyDictionary, sizeOf } from './npy.ts';

/** A field's name, byte order, kind and size. Kind V is padding. */
const FIELD =
  /\(['"](\w*)['"],\s*['"]([<>|])([iu](?=[1248]['"])|f(?=[248]['"])|b(?=1['"])|V)(\d{1,3})['"]\),?\s*/g;

/**
 * Each field, for records of plain numbers.
 * @param name how messages call the file
 */
export function parseNpyRecords(file: Buffer, name: string): Map<string, Numbers> {
  const { dictionary, shape, end } = readNpyDictionary(file, name);
  const list = /['"]descr['"]\s*:\s*\[([^\]]+)\]/.exec(dictionary)?.[1];
  if (list?.replace(FIELD, '') !== '') throw damaged(name, 'is not an array of records of numbers');
  const fields = [...list.matchAll(FIELD)];
  const [rows, rowBytes] = [sizeOf(shape), fields.reduce((sum, field) => sum + Number(field[4]), 0)];
  if (file.length - end !== rows * rowBytes)
    throw damaged(name, `holds ${file.length - end} bytes of data, where its shape needs ${rows * rowBytes}`);
  const columns = new Map<string, Numbers>();
  let start = end;
  for (const [, field, order, kind, digits] of fields) {
    const size = Number(digits);
    if (kind !== 'V') {
      const bytes = new Uint8Array(rows * size);
      for (let from = start, to = 0; to < bytes.length; from += rowBytes) {
        for (let byte = 0; byte < size; byte++) bytes[to++] = file[from + byte];
      }
      columns.set(field, decodeNumbers(bytes, kind + digits, order === '>'));
    }
    start += size;
  }
  return columns;
}
