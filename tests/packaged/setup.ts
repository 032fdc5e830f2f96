import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { flipFuses, FuseV1Options, FuseVersion } from '@electron/fuses';
import { FOLDER, programIn } from './unpacked.ts';

/** Playwright needs the inspector, which the package has off. It gets a copy that differs in that one fuse. */
export default async function setup() {
  const copy = mkdtempSync(join(tmpdir(), 'switchyard-'));
  cpSync(FOLDER, copy, { recursive: true, verbatimSymlinks: true });
  await flipFuses(programIn(copy), {
    version: FuseVersion.V1,
    resetAdHocDarwinSignature: process.platform === 'darwin',
    [FuseV1Options.EnableNodeCliInspectArguments]: true,
  });
  process.env.PACKAGED_APP = programIn(copy);
  return () => rmSync(copy, { recursive: true, maxRetries: 10 });
}
