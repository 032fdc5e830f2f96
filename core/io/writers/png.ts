import { crc32 } from 'node:zlib';

/** The signature and the header chunk, which every PNG starts with. */
const HEADER_BYTES = 33;
const METRES_PER_INCH = 0.0254;

/** States the resolution of a PNG that has none, in a pHYs chunk. */
export function withResolution(png: Uint8Array, dpi: number): Buffer {
  const perMetre = Math.round(dpi / METRES_PER_INCH);
  const chunk = Buffer.alloc(21);
  chunk.writeUInt32BE(9);
  chunk.write('pHYs', 4);
  chunk.writeUInt32BE(perMetre, 8);
  chunk.writeUInt32BE(perMetre, 12);
  chunk[16] = 1; // The unit is the metre.
  chunk.writeUInt32BE(crc32(chunk.subarray(4, 17)), 17);
  return Buffer.concat([png.subarray(0, HEADER_BYTES), chunk, png.subarray(HEADER_BYTES)]);
}
