<!-- The fit's states: a colour to highlight one by, and a name to edit. -->
<script setup lang="ts">
import { darkStateColor } from '../../core/views/plot/dark.ts';
import { stateColor, stateLabel } from '../../core/views/plot/style.ts';
import { REPEATABILITY, stateNotes } from '../../core/views/verdict/state-notes.ts';
import { fixed, percent, sentences } from '../../core/views/wording.ts';
import { api, attempt } from '../api.ts';
import { useExploring } from './exploring.ts';

const { fitId, fit, dataset, selection, names, look } = useExploring();

const { z } = fit.posterior;
const bins = new Int32Array(fit.model.K);
for (let bin = 0; bin < z.length; bin++) bins[z[bin]]++;
const shares = Array.from(bins, (count) =>
  count > 0 && count < z.length / 200 ? '<1%' : percent(count / z.length),
);

const notes = stateNotes(fit, dataset).map((note, state) => {
  const repeatability = fit.evidence?.states[state].repeatability ?? null;
  return sentences(repeatability !== null && `Repeats ${fixed(repeatability, 2)}.`, note && `${note.full}.`);
});

const colorOf = (state: number): string =>
  `light-dark(${stateColor(state)}, ${darkStateColor(stateColor(state))})`;

function highlight(state: number): void {
  selection.highlight = look.value.highlight === state ? null : state;
  selection.highlightedFit = fitId;
}

async function rename({ target }: Event, state: number): Promise<void> {
  const field = target as HTMLInputElement;
  const name = field.value.trim();
  await attempt(api.nameState({ fitId, state, name: name === stateLabel(state) ? '' : name }));
  field.value = stateLabel(state, names.value);
}

function leave({ target, key }: KeyboardEvent, state: number): void {
  const field = target as HTMLInputElement;
  if (key === 'Escape') field.value = stateLabel(state, names.value);
  field.blur();
}
</script>

<template>
  <div role="group" aria-label="States">
    <p class="help">States: click to highlight or rename</p>
    <div
      v-for="(share, state) in shares"
      :key="state"
      v-memo="[names[state], look.highlight === state]"
      class="row"
      :class="{ chosen: look.highlight === state }"
    >
      <button
        class="bare"
        :aria-label="`Highlight ${stateLabel(state, names)}`"
        title="Greys out the other states. Click again to bring them back."
        :aria-pressed="look.highlight === state"
        @click="highlight(state)"
      >
        <span :style="{ background: colorOf(state) }" />
      </button>
      <input
        class="bare fill clipped"
        :value="stateLabel(state, names)"
        :aria-label="`Name of state ${state + 1}`"
        title="The name goes into every figure and export. Leave it empty for the number."
        maxlength="40"
        spellcheck="false"
        @focus="($event.target as HTMLInputElement).select()"
        @change="rename($event, state)"
        @keydown.enter.escape="leave($event, state)"
      />
      <span class="help" title="Its share of the bins">{{ share }}</span>
      <span v-if="notes[state]" class="help note" :title="REPEATABILITY">{{ notes[state] }}</span>
    </div>
  </div>
</template>

<style scoped>
.row {
  flex-wrap: wrap;
  gap: 0 2px;
  padding-right: 4px;
  border-radius: 4px;
}

.note {
  width: 100%;
  padding-left: 28px;
}

.chosen {
  background: var(--accent-wash);
}

button {
  padding: 4px;
}

button span {
  display: block;
  width: 14px;
  height: 14px;
  border-radius: 3px;
}

input {
  width: 0;
  padding: 1px 4px;
  border-radius: 3px;
  cursor: text;
}

input:hover {
  outline: 1px solid var(--line);
}

input:focus {
  outline: 2px solid var(--accent);
}
</style>
