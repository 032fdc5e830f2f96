<script setup lang="ts">
import { computed } from 'vue';
import { pOverEvents } from '../../../core/analysis/events/over-events.ts';
import type { SwitchEvent } from '../../../core/analysis/results.ts';
import { isOnlyBefore, sampleSize, switchCurve } from '../../../core/views/states/switch-curve.ts';
import { pText } from '../../../core/views/wording.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import { chosenEvent } from '../../stores/selection.ts';
import { useExploring } from './exploring.ts';

const { events } = defineProps<{ events: SwitchEvent[]; fileName: string; simulated: boolean }>();
const { selection } = useExploring();

const shown = computed(() => chosenEvent(events, selection));
const figure = computed(() => switchCurve(shown.value));

const corrected = pOverEvents(events);
const several = corrected.filter((p) => p !== null).length > 1;

function verdict({ test, trials }: SwitchEvent): string {
  return test ? `p = ${pText(test.p)}, ${sampleSize({ test, trials })}` : 'Not testable';
}
</script>

<template>
  <div v-if="events.length > 0" class="split fill">
    <div class="events" role="group" aria-label="Event">
      <button
        v-for="(analysis, index) in events"
        :key="analysis.event"
        class="bare"
        :title="analysis.event"
        :aria-pressed="analysis === shown"
        @click="selection.event = analysis.event"
      >
        <span class="clipped">{{ analysis.event }}</span>
        <span class="help">{{ verdict(analysis) }}</span>
        <span v-if="isOnlyBefore(analysis)" class="help">Only lags before it</span>
        <span v-if="several && analysis.test" class="help"
          >Over events, p = {{ pText(corrected[index] ?? 1) }}</span
        >
      </button>
      <p class="help">
        Each p is corrected over lags.
        <template v-if="several"
          >The second is also corrected over the events tested, by Holm’s method.</template
        >
      </p>
    </div>
    <FigurePanel v-if="shown.test" :figure :file-name="`${fileName}, ${shown.event}`" :simulated />
    <p v-else class="centred muted untestable">{{ shown.untestable }}</p>
  </div>
  <p v-else class="centred muted">
    This dataset has no task events, so there is nothing to test switches against.
  </p>
</template>

<style scoped>
.events {
  flex: none;
  width: 204px;
  margin-right: 12px;
  overflow-y: auto;
}

button {
  display: grid;
  width: 100%;
  border-radius: 4px;
}

button,
.events p {
  padding: 6px 10px;
}

button:hover {
  background: var(--panel);
}

button[aria-pressed='true'] {
  background: var(--accent-wash);
}

.untestable {
  max-width: 460px;
}
</style>
