<!-- A scrubber over steps from 0, which can play them in real time. -->
<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed, onBeforeUnmount, ref } from 'vue';
import type { Control } from '../../core/views/options.ts';

const { control } = defineProps<{ control: Extract<Control, { kind: 'playback' }> }>();
const emit = defineEmits<{ move: [place: number] }>();
const place = computed({ get: () => Number(control.value), set: (value) => emit('move', value) });
const timer = ref<ReturnType<typeof setInterval>>();

function pause(): void {
  clearInterval(timer.value);
  timer.value = undefined;
}

/** Where drawing is too slow, steps are skipped. */
function play(): void {
  const { last, stepSeconds } = control;
  if (place.value === last) place.value = 0;
  const step = 1000 * stepSeconds;
  let shownAt = performance.now();
  function advance(): void {
    const steps = Math.round((performance.now() - shownAt) / step);
    shownAt += steps * step;
    if (place.value + steps >= last) pause();
    place.value = Math.min(last, place.value + steps);
  }
  timer.value = setInterval(advance, Math.max(step, 30));
}
onBeforeUnmount(pause);
</script>

<template>
  <div class="row" :title="control.help">
    <NButton style="width: 64px" @click="timer ? pause() : play()">
      {{ timer ? 'Pause' : 'Play' }}
    </NButton>
    <input
      v-model.number="place"
      class="fill"
      type="range"
      :aria-label="control.label"
      :max="control.last"
      @pointerdown="pause"
    />
  </div>
</template>
