<!-- One option of a figure. Its model is what the selection stores, which the control has settled to a value. -->
<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed } from 'vue';
import type { Control } from '../../core/views/options.ts';
import SideSetting from '../components/SideSetting.vue';
import StepPicker from '../components/StepPicker.vue';
import NumberInput from '../forms/NumberInput.vue';

const { control } = defineProps<{ control: Control }>();
const stored = defineModel<unknown>();

/** A choice shows at once, before its figure has come. */
const place = computed(() => {
  const values = 'choices' in control ? control.choices.map(({ value }) => value) : [];
  return values.indexOf(values.includes(stored.value) ? stored.value : control.value);
});
/** A project cannot hold NaN, so text that is no number is stored as the word. */
const number = computed({
  get: () => (stored.value === undefined || stored.value === null ? null : Number(stored.value)),
  set: (value) => (stored.value = Number.isNaN(value) ? 'NaN' : value),
});
</script>

<template>
  <NButton
    v-if="control.kind === 'seed'"
    size="small"
    :title="control.help"
    @click="stored = (number ?? Number(control.value)) + 1"
    >{{ control.label }}</NButton
  >
  <SideSetting v-else-if="control.kind === 'number'" :label="control.label" :help="control.help">
    <NumberInput v-model="number" class="fill" :label="control.label" :automatic="control.automatic" />
  </SideSetting>
  <div v-else-if="control.kind === 'list'" class="list" role="group" :aria-label="control.label">
    <button
      v-for="({ value, label, notes }, index) in control.choices"
      :key="label"
      class="bare"
      :title="label"
      :aria-pressed="index === place"
      @click="stored = value"
    >
      <span class="clipped">{{ label }}</span>
      <span v-for="note in notes" :key="note" class="help">{{ note }}</span>
    </button>
    <p class="help">{{ control.help }}</p>
  </div>
  <SideSetting v-else :label="control.label" :help="control.help">
    <StepPicker
      :model-value="place"
      class="fill"
      :label="control.label"
      :names="control.choices.map(({ label }) => label)"
      role="none"
      :aria-label="null"
      @update:model-value="stored = control.choices[$event].value"
    />
  </SideSetting>
</template>

<style scoped>
.list button {
  display: grid;
  width: 100%;
  border-radius: 4px;
}

.list > * {
  padding: 6px 10px;
}

.list button:hover {
  background: var(--panel);
}

.list button[aria-pressed='true'] {
  background: var(--accent-wash);
}
</style>
