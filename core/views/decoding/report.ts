import type { Decoding } from '../../decoding/result.ts';
import { decoderFacts, movementFacts } from './facts.ts';
import { decodedPath } from './path.ts';
import { accuracyByUnits, methodScores } from './scores.ts';
import { decodedTraces } from './traces.ts';
import { preferredDirections, tuningCurves } from './tuning.ts';
import { factList, figureBlock, figurePairs, page, paragraph, section } from '../report/page.ts';

export function decodingReport(result: Decoding): string {
  const { name, simulated, warnings, notes, dimensions, planes, offsets } = result;
  const paths = planes.map((plane) => decodedPath(result, plane, offsets[1] >> 1));
  const sections = [
    `<div class="columns">${section('Data', factList(movementFacts(result)))}${section('Decoder', factList(decoderFacts(result)))}</div>`,
    section('Traces', figureBlock(decodedTraces(result), 170 + 120 * dimensions.length)),
    paths.length > 0 && section('Path', figurePairs(paths, 480)),
    section('Accuracy', figurePairs([methodScores(result, 'r2'), methodScores(result, 'correlation')], 420)),
    section('Units', figurePairs([accuracyByUnits(result), preferredDirections(result)], 420)),
    section('Tuning', figureBlock(tuningCurves(result), 580)),
    notes.length > 0 && section('Notes', notes.map(paragraph).join('\n')),
  ];
  return page(`Decoding of ${name}`, simulated, warnings, sections.filter(Boolean).join('\n'));
}
