<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed, ref } from 'vue';
import { METHOD_LABELS } from '../../../core/decoding/result.ts';
import { decoderFacts, movementFacts, scoreText } from '../../../core/views/decoding/facts.ts';
import { accuracyByUnits, methodScores } from '../../../core/views/decoding/scores.ts';
import { decodedTraces, TRACE_BINS } from '../../../core/views/decoding/traces.ts';
import {
  preferredDirections,
  TUNING_PANELS,
  tuningCurves,
  unitsByDepth,
} from '../../../core/views/decoding/tuning.ts';
import { pageNames } from '../../../core/views/wording.ts';
import type { Item } from '../../../core/store/records.ts';
import type { View } from '../../../electron/contract.ts';
import { api, useSaving, valueOf } from '../../api.ts';
import DetailLists from '../../components/DetailLists.vue';
import FactStrip from '../../components/FactStrip.vue';
import FigurePanel from '../../components/FigurePanel.vue';
import ItemHeader from '../../components/ItemHeader.vue';
import NoteList from '../../components/NoteList.vue';
import StepPicker from '../../components/StepPicker.vue';
import TabBar from '../../components/TabBar.vue';
import ViewSwitch from '../../components/ViewSwitch.vue';
import { duration, type Fact, whole } from '../../format.ts';
import { useWorkspace } from '../../stores/workspace.ts';
import DecodedPath from './DecodedPath.vue';

const { item } = defineProps<{ item: Item }>();
const workspace = useWorkspace();
const saving = useSaving();

const TABS: Record<View['decodingTab'], string> = {
  traces: 'Traces',
  path: 'Path',
  tuning: 'Tuning',
  accuracy: 'Accuracy',
  details: 'Details',
};
const TUNING = { curves: 'Tuning curves', directions: 'Preferred directions' };
const ACCURACY = { r2: 'R²', correlation: 'Correlation', units: 'Against number of units' };
const PER_PAGE = { bins: TRACE_BINS, units: TUNING_PANELS };

const tab = workspace.viewModel('decodingTab');
const tuning = ref<keyof typeof TUNING>('curves');
const accuracy = ref<keyof typeof ACCURACY>('r2');
const [binPage, unitPage] = [ref(0), ref(0)];

const result = await valueOf(api.getDecoding({ id: item.id }));
const { methods, dimensions, simulated } = result;
const ranked = unitsByDepth(result);

const facts: Fact[] = [
  ['Mean R²', scoreText(methods[0].meanR2), 'Of the causal filter on the test bins, over the dimensions'],
  ['Units', whole(result.usedUnits), 'Those that are neither silent nor a copy of another'],
  ['Test bins', whole(result.scoredBins)],
  ['Fitted in', duration(result.fitSeconds)],
  ['Decoded in', duration(result.predictSeconds)],
];

const shown = computed(() => {
  if (tab.value === 'traces')
    return { name: TABS.traces, figure: decodedTraces(result, binPage.value * PER_PAGE.bins) };
  if (tab.value === 'tuning') {
    const units = ranked.slice(unitPage.value * PER_PAGE.units).slice(0, PER_PAGE.units);
    const figure = tuning.value === 'curves' ? tuningCurves(result, units) : preferredDirections(result);
    return { name: TUNING[tuning.value], figure };
  }
  const figure = accuracy.value === 'units' ? accuracyByUnits(result) : methodScores(result, accuracy.value);
  return { name: ACCURACY[accuracy.value], figure };
});
const fileName = computed(() => workspace.fileNameOf(item.id));
</script>

<template>
  <div class="page stack fill">
    <ItemHeader :item>
      <template #actions>
        <NButton size="small" @click="saving(api.exportDecoding({ id: item.id, name: fileName }))"
          >Export results…</NButton
        >
      </template>
    </ItemHeader>
    <FactStrip :facts />
    <NoteList kind="Warnings" :notes="result.warnings" />
    <TabBar v-model="tab" :tabs="TABS" />
    <template v-if="tab === 'path'">
      <DecodedPath v-if="result.planes.length > 0" :result :file-name />
      <p v-else class="centred muted">A path needs two dimensions of position or of velocity.</p>
    </template>
    <DetailLists
      v-else-if="tab === 'details'"
      :lists="{ Data: movementFacts(result), Decoder: decoderFacts(result) }"
    >
      <div class="stack fill scores">
        <h2>R² on the test bins</h2>
        <table class="plain-table">
          <tr>
            <th>Method</th>
            <th v-for="({ name }, column) in dimensions" :key="column">{{ name }}</th>
            <th>Mean</th>
          </tr>
          <tr v-for="{ id, r2, meanR2 } in methods" :key="id">
            <td>{{ METHOD_LABELS[id] }}</td>
            <td v-for="(score, column) in [...r2, meanR2]" :key="column">{{ scoreText(score) }}</td>
          </tr>
        </table>
        <NoteList kind="Notes" :notes="result.notes" />
      </div>
    </DetailLists>
    <template v-else>
      <div v-if="tab === 'tuning'" class="row toolbar">
        <ViewSwitch v-model="tuning" label="Figure" :options="TUNING" />
        <StepPicker
          v-if="tuning === 'curves'"
          v-model="unitPage"
          label="Units"
          :names="pageNames('Most tuned,', ranked.length, PER_PAGE.units)"
        />
      </div>
      <div v-else-if="tab === 'accuracy'" class="row toolbar">
        <ViewSwitch v-model="accuracy" label="Figure" :options="ACCURACY" />
      </div>
      <StepPicker
        v-else
        v-model="binPage"
        label="Bins"
        :names="pageNames('Bins', result.times.length, PER_PAGE.bins)"
      />
      <FigurePanel
        :key="shown.name"
        :figure="shown.figure"
        :file-name="`${fileName}, ${shown.name}`"
        :simulated
      />
    </template>
  </div>
</template>

<style scoped>
.scores {
  margin-left: 24px;
  overflow: auto;
}
</style>
