<script setup lang="ts">
import FormSetting from '../../forms/FormSetting.vue';
import NumberInput from '../../forms/NumberInput.vue';
import { RECIPE_WORDING } from '../../forms/wording.ts';

defineProps<{ help: string }>();
const window = defineModel<[number, number]>({ required: true });

function setEdge(edge: number, seconds: number | null): void {
  window.value = window.value.with(edge, seconds ?? NaN) as [number, number];
}
</script>

<template>
  <FormSetting :label="RECIPE_WORDING.window.label" :help beside>
    <div class="row">
      <NumberInput
        v-for="(name, edge) in ['start', 'stop']"
        :key="name"
        :label="`Window ${name}`"
        unit="s"
        :model-value="window[edge]"
        @update:model-value="setEdge(edge, $event)"
      />
    </div>
  </FormSetting>
</template>
