import { z } from 'zod';

export const id = z.int().positive();
export const byId = z.strictObject({ id });
/** A name that the user gives. */
export const name = z.string().trim().min(1).max(200);
/** A name that comes from a file, or that a file is offered under. */
export const text = z.string().max(1000);
