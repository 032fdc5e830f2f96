<!-- The 2-D path, with playback and a scrubber. -->
<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed, onBeforeUnmount, ref } from 'vue';
import type { Decoding } from '../../../core/decoding/result.ts';
import { decodedPath } from '../../../core/views/decoding/path.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import RangeInput from '../../components/RangeInput.vue';
import ViewSwitch from '../../components/ViewSwitch.vue';

const { result } = defineProps<{ result: Decoding; fileName: string }>();
const { planes, times, binSeconds, offsets } = result;

/** For a source that states no bin width. */
const USUAL_BIN_SECONDS = 0.07;
const last = times.length - 1;
const options = Object.fromEntries(planes.map(({ kind }) => [kind, kind[0].toUpperCase() + kind.slice(1)]));
const kind = ref(planes[0].kind);
const bin = ref(Math.min(20, offsets[1] - 1));
const plane = computed(() => planes.find((one) => one.kind === kind.value) ?? planes[0]);
const figure = computed(() => decodedPath(result, plane.value, bin.value));

const timer = ref<ReturnType<typeof setInterval>>();

function pause(): void {
  clearInterval(timer.value);
  timer.value = undefined;
}

/** In real time: where drawing is too slow for that, bins are skipped. */
function play(): void {
  if (bin.value === last) bin.value = 0;
  const step = 1000 * (binSeconds ?? USUAL_BIN_SECONDS);
  let shownAt = performance.now();
  timer.value = setInterval(
    () => {
      const steps = Math.round((performance.now() - shownAt) / step);
      shownAt += steps * step;
      bin.value = Math.min(last, bin.value + steps);
      if (bin.value === last) pause();
    },
    Math.max(step, 30),
  );
}
onBeforeUnmount(pause);
</script>

<template>
  <div class="row toolbar">
    <ViewSwitch v-if="planes.length > 1" v-model="kind" label="Plane" :options />
    <NButton class="play" size="small" @click="timer ? pause() : play()">{{
      timer ? 'Pause' : 'Play'
    }}</NButton>
    <RangeInput v-model="bin" class="fill" label="Test bin" :min="0" :max="last" @pointerdown="pause" />
  </div>
  <FigurePanel :figure :file-name="`${fileName}, ${kind}, bin ${bin + 1}`" :simulated="result.simulated" />
</template>

<style scoped>
.play {
  width: 64px;
}
</style>
