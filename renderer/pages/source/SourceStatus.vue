<!-- Says when a source's files are missing or have changed, and offers the remedy. -->
<script setup lang="ts">
import { NAlert, NButton } from 'naive-ui';
import { onUnmounted, ref, shallowRef } from 'vue';
import type { ImportChoices } from '../../../core/data/source/guesses.ts';
import type { SourceFault } from '../../../core/operations/relink.ts';
import type { Request } from '../../../electron/contract.ts';
import { api, attempt } from '../../api.ts';
import { inAppWords } from '../../forms/wording.ts';

type Kind = Request<'relinkSource'>['kind'];

const { sourceId, choices } = defineProps<{ sourceId: number; choices: ImportChoices }>();
const emit = defineEmits<{ relinked: [] }>();

/** Each part's name, and the buttons that find it. */
const PARTS: Record<SourceFault['part'], [string, Partial<Record<Kind, string>>]> = {
  source: ['The source', { folder: 'Find its folder…', file: 'Find its file…' }],
  trials: ['The file of trials', { trials: 'Find the file of trials…' }],
  test: ['The test file', { test: 'Find the test file…' }],
};
const STATES: Record<SourceFault['state'], string> = {
  missing: 'is missing',
  changed: 'has changed',
  unreadable: 'cannot be read',
};

const fault = shallowRef<SourceFault | null>(null);
const relinking = ref(false);
let checking: Promise<void> | undefined;

/** One at a time, as a source that looks different is read whole. */
function check(): Promise<void> {
  return (checking ??= api.checkSource({ id: sourceId }).then((outcome) => {
    fault.value = outcome.ok
      ? outcome.value
      : { state: 'unreadable', part: 'source', message: outcome.message };
    checking = undefined;
  }));
}

async function relink(kind: Kind): Promise<void> {
  relinking.value = true;
  if (await attempt(api.relinkSource({ id: sourceId, kind }))) {
    emit('relinked');
    await checking;
    await check();
  }
  relinking.value = false;
}

void check();
// The user may be coming back from Phy.
window.addEventListener('focus', check);
onUnmounted(() => window.removeEventListener('focus', check));
</script>

<template>
  <NAlert v-if="fault" type="warning" :title="`${PARTS[fault.part][0]} ${STATES[fault.state]}`">
    <div class="stack">
      <p class="message">{{ inAppWords(fault.message) }} What was made from it is safe in the project.</p>
      <div class="row">
        <NButton
          v-if="fault.state === 'changed'"
          :disabled="relinking"
          @click="attempt(api.rereadSource({ id: sourceId, choices, askForTrials: false }))"
          >Read it again</NButton
        >
        <NButton
          v-for="(label, kind) in PARTS[fault.part][1]"
          :key="kind"
          :disabled="relinking"
          @click="relink(kind)"
          >{{ label }}</NButton
        >
        <p v-if="relinking" class="muted" role="status">Comparing it with the project…</p>
      </div>
    </div>
  </NAlert>
</template>

<style scoped>
.message {
  overflow-wrap: anywhere;
}
</style>
