// How the files that version 0.1.0 wrote are known, as its folders have no manifest.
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

/** By a file's name: how it begins, even where it was cut short. No name is ever added. */
export const RELEASED_HEADS: Partial<Record<string, RegExp>> = {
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
