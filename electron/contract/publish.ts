// Writing figures and results to files. A dialog asks where each goes.
import { z } from 'zod';
import { EXPORT_KINDS } from '../../core/jobs/export-kinds.ts';
import { id, text } from './fields.ts';

export const publishRequests = {
  exportFit: z.strictObject({ id, name: text, format: z.enum(EXPORT_KINDS) }),
  exportDecoding: z.strictObject({ id, name: text }),
  saveFigure: z.strictObject({
    name: text,
    format: z.enum(['svg', 'png']),
    bytes: z.instanceof(Uint8Array),
  }),
};

/** The file written; null if the user cancelled. */
export interface PublishReplies {
  saveFigure: string | null;
  exportFit: string | null;
  exportDecoding: string | null;
}
