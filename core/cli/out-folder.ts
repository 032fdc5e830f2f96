// The folder of --out. Earlier results in it are replaced, and nothing else is.
import { accessSync, constants, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { UserError } from '../errors.ts';
import { onDisk, readRange } from '../io/disk/files.ts';

const HEAD_BYTES = 2 ** 16;

const TEXT = /"(?:[^"\\]|\\.)*"/.source;
/** A space stands for any white space, or none. */
const opening = (pattern: string): RegExp => new RegExp(`^${pattern.replaceAll(' ', '\\s*')}`);

const PAGE = opening(
  `<!doctype html> <html lang="en"> <head> <meta charset="utf-8"> <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:">`,
);
const SUMMARIES = {
  fitOrDecoding: `"source": ${TEXT}, ("(fittedTo|test)": (${TEXT}|null), )?"simulated": \\w+, "spec": \\{`,
  comparison: '"simulated": \\w+, "rankings": \\[',
  sweep: '"sweep": \\{ "models": \\[',
  batch: `"sessions": \\[ \\{ "id": 0, "name": ${TEXT}, "path": ${TEXT}, "folder":`,
};
/** The first member's date, which `writeNpz` fixes at 2000-01-01, and its name. */
const arrays = (first: string): RegExp => new RegExp(`^PK.{8}\\0\\0!\\(.{16}${first}\\.npy`, 's');

/** By a file's name: how it has begun in every version of Switchyard, even where it was cut short. */
const OWN_HEADS: Record<string, RegExp> = {
  'report.html': PAGE,
  'forecast.html': PAGE,
  'prior.html': PAGE,
  'summary.json': opening(`\\{ (${Object.values(SUMMARIES).join('|')})`),
  'batch.json': opening(`\\{ "sessions": \\[ \\{ "name": ${TEXT}, "path": ${TEXT}, "folder":`),
  'fit.npz': arrays('z'),
  'prior.npz': arrays('z'),
  'forecast.npz': arrays('trial'),
  'decode.npz': arrays('estimate'),
  'fit.mat': /^MATLAB 5\.0 MAT-file, written by Switchyard/,
  'fit.nwb': /^.HDF.*, by Switchyard\. /s,
  'fit-bins.csv': /^trial,bin,start_.*,state,recorded,held_out,switch_probability,/,
  'fit-stays.csv': /^trial,state,start_.*,bins,recorded_bins,censored/,
  'fit-trials.csv': /^trial,start_.*,bins,recorded_bins,held_out,states,switches,/,
  'scores.csv': /^name,mark,table,source,emissions,model,/,
  'sessions.csv': /^session,pool,model,fits,score,reference,/,
};

/** An empty file has nothing to lose. */
function isForeign(file: string): boolean {
  const head = existsSync(file) ? readRange(file, 0, HEAD_BYTES).toString('latin1') : '';
  return head !== '' && !OWN_HEADS[basename(file)].test(head);
}

/** Refuses to replace a file that Switchyard did not write. It changes nothing, so it can come before any work. */
export function refuseReplacing(files: string[]): void {
  const foreign = files.find(isForeign);
  if (foreign === undefined) return;
  throw new UserError(
    `${foreign} would be replaced, and is not a result that Switchyard wrote, so it was left alone. Move it, or choose another folder for --out.`,
  );
}

/** Makes the folder, and refuses now what writing these files in it would refuse. */
export function prepareFolder(folder: string, files: string[] = []): void {
  refuseReplacing(files);
  onDisk('write', folder, () => {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  });
  // Appending nothing tries an earlier result for writing, and leaves it as it is.
  for (const file of files.filter(existsSync))
    onDisk('write', file, () => writeFileSync(file, '', { flag: 'a' }));
}
