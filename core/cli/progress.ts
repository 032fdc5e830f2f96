import type { JobProgress } from '../jobs/jobs.ts';

const SECONDS_BETWEEN_LINES = 2;

/** Prints to standard error: a line at each new stage, and one every few seconds within it. */
export function progressPrinter(): (progress: JobProgress) => void {
  let last = { stage: '', at: 0 };
  return ({ stage, fraction, secondsLeft }) => {
    // A stage may count its own steps, which does not make it a new one.
    const now = { stage: stage.replace(/\d+/g, ''), at: performance.now() / 1000 };
    if (now.stage === last.stage && now.at - last.at < SECONDS_BETWEEN_LINES) return;
    last = now;
    const left =
      secondsLeft === null ? '' : ` (${Math.round(100 * fraction)}%, about ${Math.ceil(secondsLeft)} s left)`;
    console.error(stage + left);
  };
}

export function printWarnings(warnings: string[]): void {
  for (const warning of warnings) console.error(`warning: ${warning}`);
}
