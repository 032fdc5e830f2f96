// What the window asks of the fit on show. A utility process holds the fit and answers, one question at a time.
import { certaintyOf, trialAlone, trialDetail } from '../core/analysis/trial-detail.ts';
import { UserError } from '../core/errors.ts';
import type { FitResults } from '../core/jobs/fit-tables.ts';
import type { Run } from '../core/jobs/jobs.ts';
import type { Outcome, Request } from './contract.ts';
import { describeFailure } from './failure.ts';

export type QuestionKind = 'getTrial' | 'getBinValues' | 'getForecast';
export type Question = { [Kind in QuestionKind]: Request<Kind> & { kind: Kind } }[QuestionKind];

export interface Answer {
  type: 'answer';
  /** That of the question. */
  number: number;
  outcome: Outcome<unknown>;
}

function answer(question: Question, { dataset, fit }: FitResults, run: Run): unknown {
  const { posterior, model } = fit;
  switch (question.kind) {
    case 'getTrial':
      if (question.trial >= dataset.trialNumbers.length)
        throw new UserError('The dataset has no such trial.');
      return trialDetail(dataset, posterior, question.trial, question.part);
    case 'getBinValues':
      if (question.of === 'certainty') return certaintyOf(posterior);
      if (!posterior.line)
        throw new UserError('Only an irSLDS with more than one state has its states on a line.');
      return posterior.line[question.of];
    case 'getForecast': {
      const { spec } = question;
      const trial = dataset.trialNumbers.findIndex((row) => row + 1 === spec.trial);
      return run({
        kind: 'forecast',
        dataset: trial < 0 ? dataset : trialAlone(dataset, trial),
        model,
        spec,
      });
    }
  }
}

/** Goes on until the main process ends this one. */
export function answerQuestions(results: FitResults, run: Run): void {
  process.parentPort.on('message', async ({ data }: { data: Question & { number: number } }) => {
    const send = (outcome: Outcome<unknown>): void =>
      process.parentPort.postMessage({ type: 'answer', number: data.number, outcome } satisfies Answer);
    try {
      send({ ok: true, value: await answer(data, results, run) });
    } catch (error) {
      send({ ok: false, message: describeFailure(error) });
    }
  });
}
