<!-- An empty field is NaN, or null where `automatic` says that the app then chooses. -->
<script setup lang="ts">
import { NInputNumber } from 'naive-ui';
import { computed } from 'vue';

/** The field shows the value times `scale`, as with seconds in ms. */
const {
  scale = 1,
  automatic,
  unit,
} = defineProps<{ label: string; unit?: string; scale?: number; automatic?: string }>();
const value = defineModel<number | null>({ required: true });

const tidy = (number: number): number => +number.toPrecision(12);

const shown = computed({
  get: () => (value.value === null || Number.isNaN(value.value) ? null : tidy(value.value * scale)),
  set(entered) {
    if (entered === null) value.value = automatic ? null : NaN;
    else value.value = tidy(entered / scale);
  },
});
</script>

<template>
  <NInputNumber
    v-model:value="shown"
    size="small"
    :show-button="false"
    :placeholder="automatic ?? ''"
    :input-props="{ 'aria-label': label }"
  >
    <template v-if="unit" #suffix
      ><span class="help">{{ unit }}</span></template
    >
  </NInputNumber>
</template>
