import type { z } from 'zod';
import { UserError } from '../errors.ts';
import { sizeOf } from '../io/containers/npy.ts';
import type { Npz } from '../io/containers/npz.ts';
import { invalid } from '../io/layouts/arrays.ts';

/** Reads a saved fit's arrays, and refuses any that is absent or does not go with the rest. */
export class SavedArrays {
  readonly npz: Npz;

  constructor(npz: Npz) {
    this.npz = npz;
  }

  has(name: string): boolean {
    return this.npz.names.includes(name);
  }

  read(name: string): ReturnType<Npz['read']> {
    if (this.has(name)) return this.npz.read(name);
    throw new UserError(
      `${this.npz.file} has no array "${name}", so it does not hold a whole model. Give the fit.npz that Switchyard wrote.`,
    );
  }

  numbers(name: string, ...shape: number[]): Float64Array {
    const found = this.read(name);
    const values = Float64Array.from(found.data as ArrayLike<number>);
    if (values.length !== sizeOf(shape) || (shape.length > 1 && String(found.shape) !== String(shape)))
      throw invalid(this.npz, name, `has the shape [${found.shape}], and the model needs [${shape}].`);
    if (!values.every(Number.isFinite)) throw invalid(this.npz, name, 'must hold finite numbers alone.');
    return values;
  }

  texts(name: string, length?: number): string[] {
    const texts = Array.from<unknown>(this.read(name).data).map(String);
    if (texts.length === (length ?? texts.length)) return texts;
    throw invalid(this.npz, name, `has ${texts.length} values, and the model needs ${length}.`);
  }

  parsed<Value>(name: string, schema: z.ZodType<Value>, read: (texts: string[]) => unknown = String): Value {
    const texts = this.texts(name);
    try {
      return schema.parse(read(texts));
    } catch {
      throw invalid(this.npz, name, 'is not as Switchyard wrote it. Export the fit again.');
    }
  }

  json<Value>(name: string, schema: z.ZodType<Value>): Value {
    return this.parsed(name, schema, ([text]) => JSON.parse(text));
  }
}
