// Compiles core/numerics/simd to WebAssembly, as a module that every bundle and every thread can import.
import { writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

const folder = 'core/numerics';
const options = ['--outFile', 'simd.wasm', '-O3', '--enable', 'simd', '--runtime', 'stub', '--use', 'abort='];
const { error } = await asc.main([`${folder}/simd/index.ts`, ...options], {
  stderr: process.stderr,
  writeFile: (_, bytes) =>
    writeFileSync(
      `${folder}/simd.generated.ts`,
      `export const WASM_BASE64 = '${Buffer.from(bytes).toString('base64')}';\n`,
    ),
});
if (error) process.exit(1);
