/**
 * Cuts the one page of a PDF that Chromium printed to a size in points, from its top left. Chromium itself rounds
 * a page to whole pixels. Its files end in one plain table of the objects' offsets, which move with the change.
 */
export function withPageSize(pdf: Buffer, width: number, height: number): Buffer {
  const text = pdf.toString('latin1');
  const page = /\/MediaBox \[0 0 [\d.]+ ([\d.]+)\]/.exec(text) as RegExpExecArray;
  const top = Number(page[1]);
  const box = `/MediaBox [0 ${(top - height).toFixed(3)} ${width.toFixed(3)} ${page[1]}]`;
  const moved = (offset: string): string =>
    String(Number(offset) + (Number(offset) > page.index ? box.length - page[0].length : 0));
  const table = text.lastIndexOf('\nxref\n');
  const end = text
    .slice(table)
    .replace(/^\d{10}(?= \d{5} n)/gm, (offset) => moved(offset).padStart(10, '0'))
    .replace(/(?<=startxref\n)\d+/, moved);
  return Buffer.from(text.slice(0, table).replace(page[0], box) + end, 'latin1');
}
