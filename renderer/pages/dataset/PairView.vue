<!-- Two fits of one dataset side by side, with their states matched. -->
<script setup lang="ts">
import { NSelect } from 'naive-ui';
import { computed } from 'vue';
import { heldOutTrials, pairFits, type Side } from '../../../core/analysis/compare/fit-pair.ts';
import type { Ranking } from '../../../core/analysis/compare/ranking.ts';
import { splitOf } from '../../../core/data/splits/split.ts';
import {
  agreementText,
  MATCH_COLUMNS,
  matchCells,
  openingPairs,
  pairedRasters,
  pairedStateCounts,
  pairedSwitchCurves,
  scoreDifferences,
} from '../../../core/views/compare/fit-pair.ts';
import { chosenEvent, NO_EVENTS } from '../../../core/views/states/switch-curve.ts';
import { sideOf } from '../../../core/store/derived.ts';
import type { Item, LightDataset } from '../../../core/store/records.ts';
import type { View } from '../../../electron/contract.ts';
import { api } from '../../api.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import { vNameSelects } from '../../components/name-selects.ts';
import ReplyStatus from '../../components/ReplyStatus.vue';
import StepPicker from '../../components/StepPicker.vue';
import TrialSettings from '../../components/TrialSettings.vue';
import ViewSwitch from '../../components/ViewSwitch.vue';
import { fixed } from '../../format.ts';
import { remembering } from '../../replies.ts';
import { reuseEqual } from '../../stores/reuse.ts';
import { useSelections } from '../../stores/selection.ts';
import { useWorkspace } from '../../stores/workspace.ts';

const { item, dataset, fits, rankings } = defineProps<{
  item: Item;
  dataset: LightDataset;
  /** Two or more. */
  fits: Item[];
  rankings: Ranking[];
}>();
const workspace = useWorkspace();
const selection = useSelections().selectionOf(item.id);

const VIEWS: Record<View['pairView'], string> = {
  rasters: 'Rasters',
  matches: 'Matched states',
  switches: 'Switches',
  counts: 'States per trial',
  difference: 'Score by trial',
};
const view = workspace.viewModel('pairView');
const chosen = workspace.viewModel('pair');

const areOwn = (ids: number[] | null): ids is number[] =>
  ids?.length === 2 && ids.every((id) => fits.some((fit) => fit.id === id));
// Once, so that a sweep under way does not change the fits on show.
const suggested = openingPairs(rankings, splitOf(dataset).fold);
const ids = computed((last?: number[]) =>
  reuseEqual(last, [chosen.value, ...suggested].find(areOwn) ?? [fits[0].id, fits[1].id]),
);
const names = computed((last?: string[]) =>
  reuseEqual(
    last,
    ids.value.map((id) => fits.find((fit) => fit.id === id)?.name ?? ''),
  ),
);
const options = computed(() => fits.map(({ id, name }) => ({ value: id, label: name })));

const getFit = remembering(api.getFit);
const replies = computed(() => ids.value.map((id) => getFit({ id })));

const pair = computed(() => {
  const sides = ids.value.flatMap((id, side): Side[] => {
    const reply = replies.value[side];
    const stateNames = workspace.stateNamesOf(id);
    return reply?.ok ? [sideOf({ ...reply.value, stateNames }, names.value[side])] : [];
  });
  return sides.length === 2 ? pairFits(sides[0], sides[1], heldOutTrials(dataset)) : null;
});

const events = computed(() => pair.value?.sides[0].analyses.switchEvents ?? []);
const event = computed({
  get: () => events.value.findIndex((own) => own === chosenEvent(events.value, selection.event)),
  set: (index) => (selection.event = events.value[index].event),
});

const figures = computed(() => {
  if (!pair.value) return [];
  if (view.value === 'rasters') {
    const { align, group, sort, descending } = selection;
    return pairedRasters(dataset, pair.value, { align, group, sort, descending });
  }
  if (view.value === 'counts') return pairedStateCounts(pair.value);
  return view.value === 'switches' && events.value.length > 0
    ? pairedSwitchCurves(pair.value, event.value)
    : [];
});
const difference = computed(() => {
  if (!pair.value || typeof pair.value.difference === 'string') return null;
  return scoreDifferences(pair.value.sides, pair.value.difference);
});

function seedsText(id: number): string {
  const candidates = rankings.flatMap(({ rows }) => rows.flatMap(({ candidate }) => candidate ?? []));
  const agreement =
    candidates.find((candidate) => candidate.fits.some((fit) => fit.id === id))?.agreement ?? null;
  return agreement === null ? '' : `Seed agreement: ${fixed(agreement, 2)}`;
}

const fileName = (what: string): string => `${workspace.fileNameOf(item.id)}, ${what}, ${VIEWS[view.value]}`;
</script>

<template>
  <div class="row toolbar">
    <ViewSwitch v-model="view" label="Figure" :options="VIEWS" />
    <StepPicker
      v-if="view === 'switches'"
      v-model="event"
      label="Event"
      :names="events.map(({ event }) => event)"
    />
    <div v-if="view === 'rasters'" class="row fill settings">
      <TrialSettings :dataset-id="item.id" :dataset :follows="['align', 'group', 'sort']" />
    </div>
  </div>
  <div class="halves">
    <div
      v-for="(label, side) in ['First fit', 'Second fit']"
      :key="label"
      v-name-selects="label"
      class="row"
      role="group"
      :aria-label="label"
    >
      <NSelect
        class="fill"
        :value="ids[side]"
        size="small"
        filterable
        :options
        @update:value="chosen = ids.with(side, $event)"
      />
      <span
        class="help"
        title="The mean adjusted Rand index between the states of two of this model’s seeds"
        >{{ seedsText(ids[side]) }}</span
      >
    </div>
  </div>
  <ReplyStatus v-if="!pair" :reply="replies.find((reply) => !reply?.ok) ?? null" />
  <template v-else>
    <p>{{ agreementText(pair) }}</p>
    <table v-if="view === 'matches'" class="plain-table matches" aria-label="Matched states">
      <thead>
        <tr>
          <th v-for="heading in MATCH_COLUMNS" :key="heading">{{ heading }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(cells, row) in matchCells(pair)" :key="row">
          <td v-for="(text, column) in cells" :key="column">{{ text }}</td>
        </tr>
      </tbody>
    </table>
    <template v-else-if="view === 'difference'">
      <FigurePanel
        v-if="difference"
        :figure="difference"
        :file-name="fileName('Two fits')"
        :simulated="dataset.simulated"
      />
      <p v-else class="centred muted">{{ pair.difference }}</p>
    </template>
    <div v-else-if="figures.length > 0" class="halves fill figures">
      <FigurePanel
        v-for="(figure, side) in figures"
        :key="side"
        :figure
        :file-name="fileName(pair.sides[side].name)"
        :simulated="dataset.simulated"
      />
    </div>
    <p v-else class="centred muted">{{ NO_EVENTS }}</p>
  </template>
</template>

<style scoped>
.toolbar {
  align-items: end;
}

.settings > :deep(*) {
  flex: 1;
  min-width: 0;
}

.halves {
  display: grid;
  grid-template-columns: repeat(2, minmax(0, 1fr));
  gap: 4px 24px;
}

/* The plots are as high as each other, whatever the lengths of their captions. */
.figures {
  grid-template-rows: minmax(280px, 1fr) auto;
}

.figures > figure {
  display: grid;
  grid-row: span 2;
  grid-template-rows: subgrid;
}

.matches {
  max-width: 640px;
}

.matches :is(th, td):nth-child(2) {
  text-align: left;
}
</style>
