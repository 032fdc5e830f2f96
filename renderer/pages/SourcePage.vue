<script setup lang="ts">
import { NButton } from 'naive-ui';
import { ref } from 'vue';
import type { GuessId } from '../../core/data/guesses.ts';
import type { ArraySummary, SessionSummary } from '../../core/data/summary.ts';
import type { Item } from '../../core/project/records.ts';
import { api, valueOf } from '../api.ts';
import FactList from '../components/FactList.vue';
import FactStrip from '../components/FactStrip.vue';
import ItemHeader from '../components/ItemHeader.vue';
import NoteList from '../components/NoteList.vue';
import SessionPreview from '../components/SessionPreview.vue';
import { answerFact, binsAsTime, type Fact, fileName, whole } from '../format.ts';
import ArrayDatasetForm from '../forms/ArrayDatasetForm.vue';
import GuessForm from '../forms/GuessForm.vue';
import SessionDatasetForm from '../forms/SessionDatasetForm.vue';

const { item } = defineProps<{ item: Item }>();
const { path, summary, choices } = await valueOf(api.getSource({ id: item.id }));
const { guesses } = summary;
const diagnosis = summary.kind === 'session' ? summary.diagnosis : null;
const unsettled = guesses.some(({ status }) => status === 'unsettled');
const reviewing = ref(unsettled || (diagnosis !== null && guesses.length > 0));

// Which variable is which is left to the review. These decide the times and counts.
const KEY_GUESSES: GuessId[] = [
  'trials',
  'timeUnit',
  'sampleRate',
  'axes',
  'sourceBin',
  'values',
  'trialTimeUnit',
  'eventClock',
];
const readWith = guesses
  .filter(({ id, value }) => value !== null && KEY_GUESSES.includes(id))
  .map(({ id, value }) => answerFact(id, id === 'trials' ? fileName(String(value)) : value).join(': '))
  .join(' · ');

const sessionFacts = ({ units, trials, behaviour }: SessionSummary): Fact[] => [
  ['Units', whole(units.length), 'Units with at least one spike'],
  ['Spikes', whole(units.reduce((sum, unit) => sum + unit.spikeCount, 0))],
  ['Trials', whole(trials.start.length)],
  ['Events', whole(trials.events.length)],
  ['Behaviour', whole(behaviour.length), behaviour.map(({ name }) => name).join(', ')],
];

const arrayFacts = ({ bins, channels, trials, binSeconds }: ArraySummary): Fact[] => [
  ['Bins', whole(bins)],
  ['Channels', whole(channels)],
  ['Trials', whole(trials)],
  ['Bin', binSeconds === null ? 'not stated' : binsAsTime(1, binSeconds)],
];

const facts: Fact[] = [
  ...(summary.kind === 'session' ? sessionFacts(summary) : arrayFacts(summary)),
  ['Format', summary.format],
];
</script>

<template>
  <div class="split fill">
    <div class="page stack fill">
      <ItemHeader :item
        ><span class="clipped" :title="path">{{ path }}</span></ItemHeader
      >
      <FactStrip :facts />
      <NoteList v-if="diagnosis" kind="Warnings" :notes="[diagnosis.message]" />
      <NoteList
        v-if="unsettled"
        kind="Warnings"
        :notes="['The times shown here are provisional until you answer on the right.']"
      />
      <div v-else-if="guesses.length > 0" class="row">
        <p class="help fill">{{ readWith && `Read with ${readWith}` }}</p>
        <NButton size="small" @click="reviewing = !reviewing">
          {{ reviewing ? 'Keep as it is' : 'Review guesses' }}
        </NButton>
      </div>
      <SessionPreview v-if="summary.kind === 'session'" :summary :name="item.name" />
      <template v-else>
        <NoteList kind="Notes" :notes="summary.notes" />
        <FactList
          title="Arrays in the file"
          :facts="
            summary.arrays.map(({ name, shape }) => [name, shape.map(whole).join(' × ') || 'one value'])
          "
        />
      </template>
    </div>
    <GuessForm v-if="reviewing" :source-id="item.id" :guesses :choices />
    <SessionDatasetForm v-else-if="summary.kind === 'session'" :source-id="item.id" :summary />
    <ArrayDatasetForm v-else :source-id="item.id" :summary />
  </div>
</template>
