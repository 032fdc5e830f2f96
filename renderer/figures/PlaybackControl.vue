<!-- A scrubber over steps from 0, which can play them in real time. -->
<script setup lang="ts">
import { NButton } from 'naive-ui';
import { onBeforeUnmount, ref } from 'vue';
import RangeInput from '../components/RangeInput.vue';

const { last, stepSeconds } = defineProps<{ label: string; last: number; stepSeconds: number }>();
const place = defineModel<number>({ required: true });
const timer = ref<ReturnType<typeof setInterval>>();

function pause(): void {
  clearInterval(timer.value);
  timer.value = undefined;
}

/** Where drawing is too slow, steps are skipped. */
function play(): void {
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
  <div class="row">
    <NButton size="small" style="width: 64px" @click="timer ? pause() : play()">
      {{ timer ? 'Pause' : 'Play' }}
    </NButton>
    <RangeInput v-model="place" class="fill" :label :min="0" :max="last" @pointerdown="pause" />
  </div>
</template>
