// plotly draws a heat map as a bitmap. This turns it back into rectangles.
import { decoded, element } from './svg.ts';

/** More would stall a drawing program, so the bitmap stays. */
const MOST_RECTANGLES = 50_000;

/** null where there would be too many. Units are the bitmap's pixels. */
function rectangles({ data, width, height }: ImageData): Element[] | null {
  const pixels = new Uint32Array(data.buffer);
  const row = (y: number): Uint32Array => pixels.subarray(y * width, (y + 1) * width);
  const isOpaque = (pixel: number): boolean => pixel >>> 24 === 255;
  const runs: [pixel: number, path: string][] = [];
  for (let top = 0, bottom = 1; top < height; top = bottom++) {
    const own = row(top);
    while (bottom < height && row(bottom).every((pixel, x) => pixel === own[x])) bottom++;
    for (let left = 0, right = 1; left < width; left = right++) {
      while (right < width && own[right] === own[left]) right++;
      if (own[left] >>> 24 === 0) continue;
      // Rectangles that only touch let the paper show along the seam, so each runs on under the later ones.
      const across = isOpaque(own[right]) ? 0.5 : 0;
      const below = row(bottom).subarray(left, Math.ceil(right + across));
      const down = bottom < height && below.every(isOpaque) ? 0.5 : 0;
      runs.push([own[left], `M${left},${top}H${right + across}V${bottom + down}H${left}Z`]);
      if (runs.length > MOST_RECTANGLES) return null;
    }
  }
  return runs.map(([pixel, d]) => {
    const [red, green, blue, alpha] = new Uint8Array(Uint32Array.of(pixel).buffer);
    const fill = `rgb(${red},${green},${blue})`;
    return element('path', { d, fill, ...(alpha < 255 && { 'fill-opacity': alpha / 255 }) });
  });
}

export async function vectorise(image: SVGImageElement): Promise<void> {
  const bitmap = await decoded(image.href.baseVal);
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
  context?.drawImage(bitmap, 0, 0);
  const cells = context && rectangles(context.getImageData(0, 0, bitmap.width, bitmap.height));
  if (!cells) return;
  const [x, y, width, height] = ['x', 'y', 'width', 'height'].map((name) => Number(image.getAttribute(name)));
  const transform = `translate(${x},${y}) scale(${width / bitmap.width},${height / bitmap.height})`;
  image.replaceWith(element('g', { transform }, cells));
}
