<script setup lang="ts">
import { computed, ref } from 'vue';
import type { SessionSummary } from '../../../core/data/source/summary.ts';
import { sessionSections, titlesOf } from '../../../core/views/catalogue.ts';
import { NOTHING_CHOSEN } from '../../../core/views/selection.ts';
import NoteList from '../../components/NoteList.vue';
import TabBar from '../../components/TabBar.vue';
import { buildHere } from '../../figures/request.ts';
import SectionView from '../../figures/SectionView.vue';
import SessionTable, { type Column } from './SessionTable.vue';

const { summary } = defineProps<{ summary: SessionSummary; fileName: string }>();
const { units, trials, notes, sampling, simulated } = summary;

const sections = sessionSections(summary);
const TABS: Record<string, string> = {
  ...titlesOf(sections),
  units: 'Units',
  trials: 'Trials',
  notes: `Notes (${notes.length})`,
};
const tab = ref(sections[0].id);
const section = computed(() => sections.find(({ id }) => id === tab.value));
const ask = buildHere(() => summary);

const EMPTY: Record<string, string> = {
  trials: 'This session has no trials. It is fitted as one continuous recording.',
  notes: 'Nothing had to be chosen, derived or left out in reading this session.',
};

const isKnown = ({ cells }: Column): boolean =>
  Array.from(cells).some((cell) => cell !== null && !Number.isNaN(cell));

const unitColumns: Column[] = [
  { title: 'Unit', cells: units.map((unit) => unit.id) },
  { title: 'Probe', cells: units.map((unit) => unit.probe) },
  { title: 'Area', cells: units.map((unit) => unit.area) },
  { title: 'Quality', cells: units.map((unit) => unit.quality) },
  { title: 'Spikes', cells: units.map((unit) => (sampling ? null : unit.spikeCount)) },
  { title: 'Mean', cells: units.map((unit) => unit.mean ?? null), decimals: 3 },
  { title: 'SD', cells: units.map((unit) => unit.sd ?? null), decimals: 3 },
  { title: 'Rate (spikes/s)', cells: units.map((unit) => unit.rate), decimals: 2 },
  { title: 'Presence', cells: units.map((unit) => unit.presence), decimals: 2 },
].filter(isKnown);

const trialColumns: Column[] = [
  { title: 'Trial', cells: Array.from(trials.start, (_, index) => index + 1) },
  { title: 'Start (s)', cells: trials.start, decimals: 3 },
  { title: 'Stop (s)', cells: trials.stop, decimals: 3 },
  ...trials.events.map((event) => ({ title: `${event.name} (s)`, cells: event.times, decimals: 3 })),
  ...trials.conditions.map((condition) => ({ title: condition.name, cells: condition.values })),
].filter(isKnown);
</script>

<template>
  <TabBar v-model="tab" :tabs="TABS" />
  <SectionView v-if="section" :key="tab" :section :ask :selection="NOTHING_CHOSEN" :file-name :simulated />
  <SessionTable v-else-if="tab === 'units'" :columns="unitColumns" />
  <SessionTable v-else-if="tab === 'trials' && trialColumns.length > 0" :columns="trialColumns" />
  <NoteList v-else-if="tab === 'notes' && notes.length > 0" kind="Notes" :notes />
  <p v-else class="centred muted">{{ EMPTY[tab] }}</p>
</template>
