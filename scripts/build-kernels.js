// Compiles core/numerics/simd to WebAssembly, as a module that every bundle and every thread can import.
import { writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

const folder = 'core/numerics';
// The caller gives the memory, which may grow to 2 GiB, as far as the kernels' signed pointers reach.
const memory = '--enable simd,threads --sharedMemory --importMemory --zeroFilledMemory --maximumMemory 32768';
// Warning 112 is about vectors passed to JavaScript, and these only pass between kernels.
const options = `--outFile simd.wasm -O3 --disableWarning 112 --runtime stub --use abort= ${memory}`.split(
  ' ',
);
const { error } = await asc.main([`${folder}/simd/index.ts`, ...options], {
  stderr: process.stderr,
  writeFile: (_, bytes) =>
    writeFileSync(
      `${folder}/simd.generated.ts`,
      `export const WASM_BASE64 = '${Buffer.from(bytes).toString('base64')}';\n`,
    ),
});
if (error) process.exit(1);
