<!-- One option of a figure. Its model is what the selection stores, which the control has settled to a value. -->
<script setup lang="ts">
import { NButton, NCheckbox } from 'naive-ui';
import { computed } from 'vue';
import type { Control } from '../../core/views/options.ts';
import FormSetting from '../forms/FormSetting.vue';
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

function tick(choice: unknown, ticked: boolean): void {
  const others = (stored.value as unknown[]).filter((other) => other !== choice);
  stored.value = ticked ? others : [...others, choice];
}
</script>

<template>
  <NButton
    v-if="control.kind === 'seed'"
    :title="control.help"
    @click="stored = (number ?? Number(control.value)) + 1"
    >{{ control.label }}</NButton
  >
  <FormSetting v-else-if="control.kind === 'number'" :label="control.label" :help="control.help" brief>
    <NumberInput v-model="number" class="fill" :label="control.label" :automatic="control.automatic" />
  </FormSetting>
  <div v-else-if="control.kind === 'list'" class="list" role="group" :aria-label="control.label">
    <button
      v-for="({ value, label, notes }, index) in control.choices"
      :key="label"
      class="bare choice"
      :title="label"
      :aria-pressed="index === place"
      @click="stored = value"
    >
      <span class="clipped">{{ label }}</span>
      <span v-for="note in notes" :key="note" class="help">{{ note }}</span>
    </button>
    <p class="help">{{ control.help }}</p>
  </div>
  <FormSetting v-else-if="control.kind === 'unticked'" :label="control.label" :help="control.help" brief>
    <div class="fill ticks">
      <NCheckbox
        v-for="{ value, label } in control.choices"
        :key="label"
        :label
        :checked="!(stored as unknown[]).includes(value)"
        @update:checked="tick(value, $event)"
      />
    </div>
  </FormSetting>
  <StepPicker
    v-else-if="control.kind === 'menu'"
    :model-value="place"
    :label="control.label"
    :help="control.help"
    :names="control.choices.map(({ label }) => label)"
    @update:model-value="stored = control.choices[$event].value"
  />
</template>

<style scoped>
.ticks {
  display: grid;
  grid-template-columns: 1fr 1fr;
}

.list button {
  display: grid;
}

.list > * {
  padding: 6px 10px;
}
</style>
