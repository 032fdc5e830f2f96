<!-- Text that is no number is NaN. So is an empty field, unless `automatic` says that the app then chooses: that is null. -->
<script setup lang="ts">
import { NInput } from 'naive-ui';
import { computed, ref, watch } from 'vue';
import { typedNumber } from './numbers.ts';

/** The field shows the value times `scale`, as with seconds in ms. */
const {
  scale = 1,
  automatic,
  unit,
} = defineProps<{ label: string; unit?: string; scale?: number; automatic?: string }>();
const value = defineModel<number | null>({ required: true });

const tidy = (number: number): number => +number.toPrecision(12);
const valueOf = (typed: string): number | null =>
  automatic && typed.trim() === '' ? null : tidy(typedNumber(typed) / scale);

/** As it was typed, for as long as that is what the value is. */
const text = ref('');
const isWrong = computed(() => text.value.trim() !== '' && Number.isNaN(typedNumber(text.value)));
const suffix = computed(() => (text.value.includes(',') ? 'no comma' : unit));

function show(): void {
  if (Object.is(valueOf(text.value), value.value)) return;
  text.value = value.value === null || Number.isNaN(value.value) ? '' : String(tidy(value.value * scale));
}
watch([value, () => scale], show, { immediate: true });

function enter(typed: string): void {
  [text.value, value.value] = [typed, valueOf(typed)];
}
</script>

<template>
  <NInput
    :value="text"
    :status="isWrong ? 'error' : undefined"
    :placeholder="automatic ?? ''"
    :input-props="{ 'aria-label': label, 'aria-invalid': isWrong }"
    @update:value="enter"
    @blur="show"
  >
    <template v-if="suffix" #suffix
      ><span class="help">{{ suffix }}</span></template
    >
  </NInput>
</template>
