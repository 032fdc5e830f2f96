<!-- Where each trial starts and stops. `window` is the draft's, or else the default. The draft is changed in place. -->
<script setup lang="ts">
import { computed } from 'vue';
import type { DatasetRecipe } from '../../../core/data/selection/recipe.ts';
import FormSetting from '../../forms/FormSetting.vue';
import NameSetting from '../../forms/NameSetting.vue';
import NumberInput from '../../forms/NumberInput.vue';
import { RECIPE_WORDING as WORDING } from '../../forms/wording.ts';

const { events, window } = defineProps<{ events: string[]; window: [number, number] }>();
const draft = defineModel<Pick<DatasetRecipe, 'until' | 'window'>>({ required: true });

const until = computed({
  get: () => draft.value.until,
  set(event) {
    // The window's stop counts from another event now, so the window starts afresh.
    if ((event === null) !== (draft.value.until === null)) draft.value.window = null;
    draft.value.until = event;
  },
});

/** A default is whole bins, and may have no end of digits. It is shown rounded; what was typed is not. */
const typed = new Set<number>();
const shown = (seconds: number): number => (typed.has(seconds) ? seconds : +seconds.toFixed(3));

function enter(edge: number, seconds: number): void {
  typed.add(seconds);
  draft.value.window = window.with(edge, seconds) as [number, number];
}

const help = computed(() => {
  if (events.length === 0) return 'The part of the recording to fit, on its own clock.';
  return until.value ? 'Seconds from the first event, and from the second.' : WORDING.window.help;
});
</script>

<template>
  <NameSetting
    v-if="events.length > 0"
    v-model="until"
    v-bind="WORDING.until"
    :names="events"
    automatic="A fixed time"
  />
  <FormSetting :label="WORDING.window.label" :help beside>
    <div class="row">
      <NumberInput
        v-for="(name, edge) in ['start', 'stop']"
        :key="name"
        :label="`Window ${name}`"
        unit="s"
        :model-value="shown(window[edge])"
        @update:model-value="enter(edge, $event ?? NaN)"
      />
    </div>
  </FormSetting>
</template>
