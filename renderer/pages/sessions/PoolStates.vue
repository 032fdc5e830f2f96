<!-- The tabs across sessions that only a switching model has. -->
<script setup lang="ts">
import { computed, ref } from 'vue';
import { poolCounts } from '../../../core/analysis/sessions/counts.ts';
import { type Pool, switchingModels } from '../../../core/analysis/sessions/pool.ts';
import { poolSwitches } from '../../../core/analysis/sessions/switches.ts';
import {
  courseOverSessions,
  statesOverSessions,
  switchesOverSessions,
} from '../../../core/views/sessions/figures.ts';
import { eventTable } from '../../../core/views/sessions/table.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import ViewSwitch from '../../components/ViewSwitch.vue';
import LeftOutList from './LeftOutList.vue';
import PoolChoice from './PoolChoice.vue';
import TextTable from './TextTable.vue';

const { pool, tab } = defineProps<{ pool: Pool; tab: 'switches' | 'counts'; fileName: string }>();
const [chosenModel, chosenEvent] = [ref(''), ref('')];
const countView = ref<'models' | 'course'>('models');

const models = computed(() => switchingModels(pool));
// At first, the model that the most sessions have: a choice that does not look at the results.
const model = computed(
  () =>
    models.value.find(({ key }) => key === chosenModel.value) ??
    models.value.toSorted((a, b) => b.sessions - a.sessions)[0],
);
const events = computed(() => poolSwitches(pool, model.value));
const event = computed(
  () => events.value.find((own) => own.event === chosenEvent.value) ?? events.value.at(0),
);

const shown = computed(() => {
  if (tab === 'switches') {
    const pooled = event.value;
    return {
      name: pooled?.event,
      figure: pooled && switchesOverSessions(pooled, pool.binSeconds),
      leftOut: pooled?.leftOut ?? [],
    };
  }
  if (countView.value === 'course') {
    const { course, leftOut } = poolCounts(pool, model.value);
    return {
      name: 'states per trial',
      figure: course && courseOverSessions(model.value.name, course),
      leftOut,
    };
  }
  const counts = models.value.map((own) => poolCounts(pool, own));
  return {
    name: 'state counts',
    figure: statesOverSessions(counts),
    leftOut: counts.flatMap(({ activeStates }) => activeStates.leftOut),
  };
});
</script>

<template>
  <p v-if="models.length === 0" class="centred muted">These sessions have no fit of a switching model.</p>
  <template v-else>
    <div class="row toolbar">
      <ViewSwitch
        v-if="tab === 'counts'"
        v-model="countView"
        label="Figure"
        :options="{ models: 'By model', course: 'Over the session' }"
      />
      <PoolChoice
        v-if="tab === 'switches' || countView === 'course'"
        label="Model"
        help="Fits are pooled if all their settings but the seed are the same."
        :choices="models"
        :chosen="model.key"
        @choose="chosenModel = $event"
      />
    </div>
    <TextTable
      v-if="tab === 'switches' && event"
      label="Events"
      :rows="eventTable(events)"
      :chosen="event.event"
      @choose="chosenEvent = $event"
    />
    <FigurePanel
      v-if="shown.figure"
      :figure="shown.figure"
      :file-name="`${fileName}, ${shown.name}`"
      :simulated="pool.simulated"
    />
    <p v-else class="centred muted">
      {{
        tab === 'switches'
          ? 'No task event could be tested in these sessions.'
          : 'No session has enough trials.'
      }}
    </p>
    <LeftOutList :left-out="[...pool.leftOut, ...shown.leftOut]" />
  </template>
</template>
