<!-- A section of the catalogue: the entry that is chosen in it, with the selection and its options beside it. -->
<script setup lang="ts">
import { computed, shallowRef, watch, watchEffect } from 'vue';
import type { LightDataset } from '../../core/store/records.ts';
import type { FitEntry, Section } from '../../core/views/catalogue.ts';
import { isFigure } from '../../core/views/entry.ts';
import type { Shown } from '../../core/views/selection.ts';
import type { Outcome, Reply, Request } from '../../electron/contract.ts';
import FigurePanel from '../components/FigurePanel.vue';
import NoteList from '../components/NoteList.vue';
import ReplyStatus from '../components/ReplyStatus.vue';
import ViewSwitch from '../components/ViewSwitch.vue';
import { inAppWords } from '../forms/wording.ts';
import { useSelections } from '../stores/selection.ts';
import OptionControl from './OptionControl.vue';
import { figureRequest, type Subject } from './request.ts';
import SelectionPanel from './SelectionPanel.vue';

const props = defineProps<{
  section: Section<FitEntry>;
  subject: Subject;
  datasetId: number;
  dataset: LightDataset;
  shown: Shown;
  /** The trials that a key leads to. */
  neighbours?: number[];
  /** It remembers its replies. */
  ask: (request: Request<'getFigure'>) => Outcome<Reply<'getFigure'>> | null;
  fileName: string;
}>();
const { section, subject, ask } = props;
const selection = useSelections().selectionOf(props.datasetId);

const titles = Object.fromEntries(section.entries.map(({ id, title }) => [id, title]));
const entryKey = `${section.id}Figure`;
const entry = computed(
  () => section.entries.find(({ id }) => id === selection[entryKey]) ?? section.entries[0],
);

const wanted = computed(() => figureRequest(subject, entry.value, props.shown));
const asked = shallowRef(wanted.value);
const reply = computed(() => ask(asked.value));
/** An entry's figure stays up until its next has come. */
const latest = shallowRef(reply.value);
// One request at a time, for the newest settings, however fast they change.
watch([reply, wanted], () => {
  const isOther = wanted.value.figure !== asked.value.figure;
  if (reply.value || isOther) [latest.value, asked.value] = [isOther ? null : reply.value, wanted.value];
});
// The neighbouring trials' figures are fetched beforehand, but only once this one is painted, as each is slow to take in.
watchEffect((onCleanup) => {
  if (!entry.value.follows.includes('trial') || !reply.value?.ok) return;
  const requests = props.neighbours?.map((trial) =>
    figureRequest(subject, entry.value, { ...props.shown, trial }),
  );
  const idle = requestIdleCallback(() => requests?.forEach(ask));
  onCleanup(() => cancelIdleCallback(idle));
});

const answer = computed(() => (latest.value?.ok ? latest.value.value : null));
const drawn = computed(() => answer.value?.drawn);
const figure = computed(() => (drawn.value && isFigure(drawn.value) ? drawn.value : null));
const controls = computed(() =>
  Object.entries(answer.value?.controls ?? {}).filter(
    ([, control]) => !('choices' in control) || control.choices.length > (control.kind === 'menu' ? 1 : 0),
  ),
);
const exportName = computed(() => {
  const { trial } = props.shown;
  const listed = controls.value.flatMap(([, { kind, value }]) => (kind === 'list' ? String(value) : []));
  const number = entry.value.follows.includes('trial')
    ? `Trial ${props.dataset.trialNumbers[trial ?? 0] + 1}`
    : [];
  return [...new Set([props.fileName, section.title, entry.value.title, listed, number].flat())].join(', ');
});
</script>

<template>
  <SelectionPanel :dataset-id :dataset :follows="entry.follows">
    <div v-if="section.entries.length > 1" class="row toolbar">
      <ViewSwitch
        :model-value="entry.id"
        label="Figure"
        :options="titles"
        @update:model-value="selection[entryKey] = $event"
      />
    </div>
    <FigurePanel
      v-if="figure"
      :key="entry.id"
      :figure
      :aria-busy="!reply"
      :file-name="exportName"
      :simulated="dataset.simulated"
    />
    <p
      v-else-if="typeof drawn === 'string'"
      class="centred muted reason"
      :role="answer?.failed ? 'alert' : undefined"
    >
      {{ inAppWords(drawn) }}
    </p>
    <template v-else-if="drawn && !isFigure(drawn)">
      <div class="fill rows" tabindex="0">
        <table class="plain-table" :aria-label="drawn.title">
          <thead>
            <tr>
              <th v-for="(column, j) in drawn.columns" :key="j" :class="{ words: drawn.words.includes(j) }">
                {{ column }}
              </th>
            </tr>
          </thead>
          <tbody>
            <tr v-for="(row, i) in drawn.rows" :key="i">
              <td v-for="(cell, j) in row" :key="j" :class="{ words: drawn.words.includes(j) }">
                {{ cell }}
              </td>
            </tr>
          </tbody>
        </table>
      </div>
      <p class="help">{{ drawn.caption }}</p>
    </template>
    <ReplyStatus v-else :reply="latest" />
    <template v-if="controls.length > 0 || figure?.warnings?.length" #settings>
      <OptionControl v-for="[name, control] in controls" :key="name" v-model="selection[name]" :control />
      <!-- Over the figure, they would resize it as they come and go with the trials. -->
      <NoteList class="notes" kind="Warnings" :notes="figure?.warnings ?? []" />
    </template>
  </SelectionPanel>
</template>

<style scoped>
figure[aria-busy='true'] {
  opacity: 0.5;
  transition: opacity 0s 200ms;
}

.reason {
  max-width: 460px;
}

.notes.notes {
  max-height: none;
}

.rows {
  overflow: auto;
}

.rows th {
  position: sticky;
  top: 0;
  background: var(--paper);
}

.rows td:not(.words) {
  white-space: nowrap;
}

.rows .words {
  text-align: left;
}
</style>
