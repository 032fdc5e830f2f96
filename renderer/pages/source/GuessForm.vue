<!-- Every guess that the reader made or could not make. Sending the form reads the source again. -->
<script setup lang="ts">
import { NButton, NSelect } from 'naive-ui';
import { computed } from 'vue';
import {
  type Guess,
  type GuessId,
  type GuessValue,
  type ImportChoices,
  NONE,
} from '../../../core/data/guesses.ts';
import { api, useAttempt } from '../../api.ts';
import { fileName } from '../../format.ts';
import FormPanel from '../../forms/FormPanel.vue';
import FormSetting from '../../forms/FormSetting.vue';
import NumberInput from '../../forms/NumberInput.vue';
import { useDrafts } from '../../stores/drafts.ts';

const { sourceId, guesses, choices } = defineProps<{
  sourceId: number;
  guesses: Guess[];
  choices: ImportChoices;
}>();
const attempt = useAttempt();
/** null takes an answer back. */
const draft = useDrafts().draftOf<Partial<Record<GuessId, GuessValue | null>>>(
  `${sourceId} guesses ${choices.trials}`,
  choices,
);

const isOpen = ({ status }: Guess): boolean => status === 'unsettled';
const ordered = [...guesses.filter(isOpen), ...guesses.filter((guess) => !isOpen(guess))];

const shown = ({ id, value }: Guess): GuessValue | null => (draft[id] === undefined ? value : draft[id]);

const numberShown = (guess: Guess): number | null => shown(guess) as number | null;

function optionsOf({ kind, options, value }: Guess): { label: string; value: string }[] {
  if (kind !== 'file') return options.map((option) => ({ label: option, value: option }));
  const files = new Set([...options, String(value ?? NONE), NONE]);
  return [...files].map((path) => ({ label: fileName(path), value: path }));
}

const answers = computed((): ImportChoices =>
  Object.fromEntries(Object.entries(draft).filter(([, value]) => value !== null)),
);

const problem = computed(() => {
  if (Object.values(answers.value).some((value) => typeof value === 'number' && !(value > 0))) {
    return 'Enter a number above 0.';
  }
  const open = guesses.filter(isOpen);
  return open.length > 0 && JSON.stringify(answers.value) === JSON.stringify(choices)
    ? `The source leaves ${open.length === 1 ? 'a question' : `${open.length} questions`} open. A dataset can be built once you have answered.`
    : null;
});

const send = (askForTrials: boolean): void =>
  void attempt(api.rereadSource({ id: sourceId, choices: answers.value, askForTrials }));
</script>

<template>
  <FormPanel title="How the source is read" action="Read again" :problem @submit="send(false)">
    <FormSetting
      v-for="guess in ordered"
      :key="guess.id"
      :class="{ open: isOpen(guess) }"
      :label="guess.question"
      :help="guess.known"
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
          size="small"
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
        <NButton v-if="guess.kind === 'file'" size="small" @click="send(true)">Choose…</NButton>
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
