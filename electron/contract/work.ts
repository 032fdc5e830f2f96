// Starting and stopping jobs.
import { z } from 'zod';
import { importChoices } from '../../core/data/source/guesses.ts';
import { askedTask } from '../../core/operations/jobs.ts';
import type { SourceFault } from '../../core/operations/relink.ts';
import { byId, id } from './fields.ts';

export const workRequests = {
  chooseSource: z.strictObject({ kind: z.enum(['folder', 'file']) }),
  dropSource: z.strictObject({ path: z.string().min(1, 'Drop a folder or a file from the disk.') }),
  /** A trials file must be one that the source already names. With `askForTrials`, a dialog asks for another. */
  rereadSource: z.strictObject({ id, choices: importChoices, askForTrials: z.boolean() }),
  checkSource: byId,
  /** A dialog asks where the source's folder or file is now, or its file of trials, or its test file. */
  relinkSource: z.strictObject({ id, kind: z.enum(['folder', 'file', 'trials', 'test']) }),
  /**
   * For a sample, a dialog asks where it goes. A test file must be one that the source names, or that
   * `chooseTestFile` gave.
   */
  start: askedTask,
  chooseTestFile: byId,
  cancelJob: byId,
  /** For a sample, a dialog asks again where it goes. */
  restartJob: byId,
  dismissJob: byId,
};

export interface WorkReplies {
  /** null if nothing is wrong, or a later check has taken its place. */
  checkSource: SourceFault | null;
  /** False if the user cancelled. */
  relinkSource: boolean;
  chooseTestFile: string | null;
}
