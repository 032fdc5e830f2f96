// The answers to a source's questions and the roles of its contents, which are sent together to read it again.
import { computed, type ComputedRef } from 'vue';
import type { GuessId, GuessValue, ImportChoices } from '../../../core/data/source/guesses.ts';
import { api, attempt } from '../../api.ts';
import { draftOf } from '../../stores/drafts.ts';
import { workspace } from '../../stores/workspace.ts';

interface Answers {
  /** null takes an answer back. */
  draft: Partial<Record<GuessId, GuessValue | null>>;
  answers: ComputedRef<ImportChoices>;
  isChanged: ComputedRef<boolean>;
  send: (askForTrials?: boolean) => void;
}

/** @param choices those that the source was last read with */
export function useAnswers(sourceId: number, choices: ImportChoices): Answers {
  // A draft lasts until a reading has been made of it. The source's form then shows its own answers again.
  const readings = workspace.childrenOf(null).map(({ id, superseded }) => [id, superseded]);
  const draft = draftOf<Answers['draft']>(JSON.stringify([sourceId, choices, readings]), choices);
  const answers = computed((): ImportChoices =>
    Object.fromEntries(Object.entries(draft).filter(([, value]) => value !== null)),
  );
  return {
    draft,
    answers,
    isChanged: computed(() => JSON.stringify(answers.value) !== JSON.stringify(choices)),
    send: (askForTrials = false) =>
      void attempt(api.rereadSource({ id: sourceId, choices: answers.value, askForTrials })),
  };
}
