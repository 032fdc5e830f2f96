<script setup lang="ts">
import { computed, ref } from 'vue';
import type { SessionSummary } from '../../../core/data/source/summary.ts';
import { unitPresence } from '../../../core/views/source/presence.ts';
import { eventRates, sessionRate } from '../../../core/views/source/rates.ts';
import { signalImage } from '../../../core/views/source/signals.ts';
import { spikeRaster } from '../../../core/views/source/spikes.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import NoteList from '../../components/NoteList.vue';
import TabBar from '../../components/TabBar.vue';
import SessionTable, { type Column } from './SessionTable.vue';

const { summary, name } = defineProps<{ summary: SessionSummary; name: string }>();
const { units, trials, preview } = summary;
const kind = summary.sampling?.kind;

const TABS = {
  spikes: kind ? 'Signals' : 'Spikes',
  events: `${kind ? 'Mean' : 'Rate'} at events`,
  session: `${kind ? 'Mean' : 'Rate'} over time`,
  presence: kind ? 'Whole session' : 'Presence',
  units: 'Units',
  trials: 'Trials',
  notes: `Notes (${summary.notes.length})`,
};
type Tab = keyof typeof TABS;
const tab = ref<Tab>('spikes');

const EMPTY: Partial<Record<Tab, string>> = {
  events: 'This session has no task events.',
  trials: 'This session has no trials. It is fitted as one continuous recording.',
  notes: 'Nothing had to be chosen, derived or left out in reading this session.',
};

const figure = computed(() => {
  if (tab.value === 'session') return sessionRate(preview.sessionRate, kind);
  if (tab.value === 'events')
    return preview.eventRates.length > 0 ? eventRates(preview.eventRates, kind) : null;
  if (tab.value !== 'spikes' && tab.value !== 'presence') return null;
  if ('raster' in preview)
    return (tab.value === 'spikes' ? spikeRaster : unitPresence)({ ...summary, preview });
  return tab.value === 'spikes'
    ? signalImage(units, preview.samples, String(kind), 'sample by sample')
    : signalImage(units, preview.whole, String(kind), 'averaged over equal stretches of the session');
});

const isKnown = ({ cells }: Column): boolean =>
  Array.from(cells).some((cell) => cell !== null && !Number.isNaN(cell));

const unitColumns: Column[] = [
  { title: 'Unit', cells: units.map((unit) => unit.id) },
  { title: 'Probe', cells: units.map((unit) => unit.probe) },
  { title: 'Area', cells: units.map((unit) => unit.area) },
  { title: 'Quality', cells: units.map((unit) => unit.quality) },
  { title: 'Spikes', cells: units.map((unit) => (kind ? null : unit.spikeCount)) },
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
  <FigurePanel
    v-if="figure"
    :key="tab"
    :figure
    :file-name="`${name}, ${TABS[tab]}`"
    :simulated="summary.simulated"
  />
  <SessionTable v-else-if="tab === 'units'" :columns="unitColumns" />
  <SessionTable v-else-if="tab === 'trials' && trialColumns.length > 0" :columns="trialColumns" />
  <NoteList v-else-if="tab === 'notes' && summary.notes.length > 0" kind="Notes" :notes="summary.notes" />
  <p v-else class="centred muted">{{ EMPTY[tab] }}</p>
</template>
