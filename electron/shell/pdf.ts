// SVG to PDF, by Chromium's printing: shapes stay vectors, and text stays text in any script.
import { randomUUID } from 'node:crypto';
import { BrowserWindow, type Session, session } from 'electron';
import { type Drawing, MM_PER_INCH } from '../../core/views/plot/print.ts';
import { withPageSize } from '../../core/io/writers/pdf.ts';
import { lockDown, SCHEME } from './lock-down.ts';

const ORIGIN = `${SCHEME}://print`;
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const POINTS_PER_MM = 72 / MM_PER_INCH;

/** Those being printed, by their addresses. */
const pages = new Map<string, string>();
let printing: Session | undefined;

/** It is kept in memory, and loads nothing but the pages. */
function printingSession(): Session {
  const own = session.fromPartition('printing');
  const headers = { 'Content-Type': 'text/html', 'Content-Security-Policy': POLICY };
  lockDown(own, ORIGIN, ({ url }) => new Response(pages.get(url), { headers }));
  return own;
}

export async function pdfOf({ svg, widthMm, heightMm }: Drawing): Promise<Buffer> {
  printing ??= printingSession();
  const window = new BrowserWindow({
    show: false,
    webPreferences: { session: printing, javascript: false, sandbox: true, spellcheck: false },
  });
  const url = `${ORIGIN}/${randomUUID()}`;
  // The paper is a little too large, and is cut to size afterwards.
  const style = `@page { size: ${widthMm + 1}mm ${heightMm + 1}mm; margin: 0 } body { margin: 0 } svg { display: block }`;
  pages.set(url, `<!doctype html><meta charset="utf-8"><title>Figure</title><style>${style}</style>${svg}`);
  try {
    await window.loadURL(url);
    const pdf = await window.webContents.printToPDF({ preferCSSPageSize: true });
    return withPageSize(pdf, widthMm * POINTS_PER_MM, heightMm * POINTS_PER_MM);
  } finally {
    window.destroy();
    pages.delete(url);
  }
}
