<!-- A view with the selection beside it: the parts that it follows, its own settings, and the states. -->
<script setup lang="ts">
import { computed } from 'vue';
import SideSetting from '../../components/SideSetting.vue';
import StepPicker from '../../components/StepPicker.vue';
import TrialSettings from '../../components/TrialSettings.vue';
import { trialNames } from '../../format.ts';
import { useExploring } from './exploring.ts';
import StateList from './StateList.vue';

const { hint = '← → to step' } = defineProps<{
  follows: ('trial' | 'align' | 'group' | 'sort')[];
  hint?: string;
}>();
const { datasetId, dataset, sequence, trial } = useExploring();

const allNames = trialNames(dataset);
const trials = computed(() => sequence.value.map((own) => allNames[own]));
const place = computed({
  get: () => sequence.value.indexOf(trial.value),
  set: (value) => (trial.value = sequence.value[value]),
});
</script>

<template>
  <div class="split fill">
    <div class="stack fill view"><slot /></div>
    <aside class="stack" aria-label="Selection">
      <SideSetting
        v-if="follows.includes('trial') && trials.length > 1"
        label="Trial"
        :hint
        help="← and →, or Space and Shift+Space, step in the raster's order. Home and End jump."
      >
        <StepPicker
          v-model="place"
          class="fill"
          label="Trial"
          :names="trials"
          role="none"
          :aria-label="null"
        />
      </SideSetting>
      <TrialSettings :dataset-id :dataset :follows />
      <slot name="settings" />
      <StateList />
    </aside>
  </div>
</template>

<style scoped>
.view {
  position: relative;
  gap: 8px;
  overflow-y: auto;
}

aside {
  flex: none;
  gap: 6px;
  width: 216px;
  margin-left: 12px;
  padding: 0 2px 2px 12px;
  overflow-y: auto;
  border-left: 1px solid var(--line);
}

aside :deep(.n-button) {
  padding: 0 8px;
}
</style>
