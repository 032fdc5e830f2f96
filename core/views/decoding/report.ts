import type { Decoding } from '../../decoding/result.ts';
import { DECODING_SECTIONS } from '../catalogue.ts';
import { factColumns, page } from '../report/page.ts';
import { figureSection } from '../report/section.ts';
import { decodingFacts } from './facts.ts';

export function decodingReport(result: Decoding): string {
  const figures = DECODING_SECTIONS.map((section) => figureSection(section, result));
  const body = [factColumns(decodingFacts(result)), ...figures].join('\n');
  return page(`Decoding of ${result.name}`, result.simulated, result.warnings, body);
}
