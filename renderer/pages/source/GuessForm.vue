<!-- Every guess that the reader made or could not make. Sending the form reads the source again. -->
<script setup lang="ts">
import { NButton, NSelect } from 'naive-ui';
import { computed } from 'vue';
import {
  type Guess,
  type GuessValue,
  type ImportChoices,
  importChoices,
  NONE,
} from '../../../core/data/source/guesses.ts';
import { fileName } from '../../format.ts';
import FormPanel from '../../forms/FormPanel.vue';
import FormSetting from '../../forms/FormSetting.vue';
import NumberInput from '../../forms/NumberInput.vue';
import { findProblem } from '../../forms/problem.ts';
import { inAppWords } from '../../forms/wording.ts';
import { useAnswers } from './answers.ts';

const { sourceId, guesses, choices } = defineProps<{
  sourceId: number;
  guesses: Guess[];
  choices: ImportChoices;
}>();
const { draft, answers, isChanged, send } = useAnswers(sourceId, choices);

const isOpen = ({ status }: Guess): boolean => status === 'unsettled';
const ordered = [...guesses.filter(isOpen), ...guesses.filter((guess) => !isOpen(guess))];

/** Roles are no guess, so a guess's value is never theirs. */
type Shown = Exclude<GuessValue, ImportChoices['roles']> | null;

const shown = ({ id, value }: Guess): Shown => (draft[id] === undefined ? value : draft[id]) as Shown;

const numberShown = (guess: Guess): number | null => shown(guess) as number | null;

function optionsOf({ kind, options, value }: Guess): { label: string; value: string }[] {
  if (kind !== 'file') return options.map((option) => ({ label: option, value: option }));
  const files = new Set([...options, String(value ?? NONE), NONE]);
  return [...files].map((path) => ({ label: fileName(path), value: path }));
}

const problem = computed(() => {
  const wrong = findProblem(importChoices, answers.value);
  if (wrong) return wrong.replace('?: e', '? E');
  const open = guesses.filter(isOpen);
  return open.length > 0 && !isChanged.value
    ? `The source leaves ${open.length === 1 ? 'a question' : `${open.length} questions`} open. A dataset can be built once you have answered.`
    : null;
});
</script>

<template>
  <FormPanel title="How the source is read" action="Read again" :problem @submit="send()">
    <FormSetting
      v-for="guess in ordered"
      :key="guess.id"
      :class="{ open: isOpen(guess) }"
      :label="guess.question"
      :help="inAppWords(guess.known)"
    >
      <NumberInput
        v-if="guess.kind === 'number'"
        :label="guess.question"
        :automatic="isOpen(guess) ? 'Your answer' : 'As found'"
        :model-value="numberShown(guess)"
        @update:model-value="draft[guess.id] = $event"
      />
      <div v-else class="row">
        <NSelect
          class="fill"
          :multiple="guess.kind === 'several'"
          :clearable="guess.kind !== 'several' && guess.id in answers"
          :placeholder="
            isOpen(guess)
              ? 'Your answer'
              : shown(guess) === guess.value || guess.kind === 'several'
                ? NONE
                : 'As found'
          "
          :consistent-menu-width="false"
          :options="optionsOf(guess)"
          :value="shown(guess)"
          @update:value="draft[guess.id] = Array.isArray($event) ? [...$event] : $event"
        />
        <NButton v-if="guess.kind === 'file'" @click="send(true)">Choose…</NButton>
      </div>
    </FormSetting>
  </FormPanel>
</template>

<style scoped>
.open {
  margin-left: -11px;
  padding-left: 8px;
  border-left: 3px solid var(--warning);
}

.setting {
  overflow-wrap: anywhere;
}
</style>
