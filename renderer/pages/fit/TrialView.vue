<script setup lang="ts">
import { NCheckbox, NCheckboxGroup } from 'naive-ui';
import { computed } from 'vue';
import { mostTuned, readoutOf } from '../../../core/analysis/dynamics/rates.ts';
import { PART_BINS, type TrialDetail } from '../../../core/analysis/trials/trial-detail.ts';
import {
  sourceNames,
  TRIAL_LATENTS,
  TRIAL_PANELS,
  trialFigure,
  type TrialPanel,
} from '../../../core/views/states/trial.ts';
import { hasLine } from '../../../core/views/states/state-line.ts';
import { pageNames } from '../../../core/views/wording.ts';
import { soleReadout } from '../../../core/ssm/model.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import ReplyStatus from '../../components/ReplyStatus.vue';
import SideSetting from '../../components/SideSetting.vue';
import StepPicker from '../../components/StepPicker.vue';
import { useExploring } from '../../figures/exploring.ts';
import SelectionPanel from '../../figures/SelectionPanel.vue';

defineProps<{ fileName: string }>();
const { dataset, fit, selection, look, arrangement, trial, part, detail } = useExploring();
const { offsets, population } = dataset;
const { model } = fit;

const sources = sourceNames(dataset);
const usualSource = mostTuned(readoutOf(soleReadout(model), population?.projection));
const source = computed(() => selection.source ?? usualSource);
const latentPages = pageNames('Latents', model.D, TRIAL_LATENTS);
const latentPage = computed(() => Math.min(selection.latentPage, latentPages.length - 1));
const parts = computed(() => pageNames('Bins', offsets[trial.value + 1] - offsets[trial.value], PART_BINS));
const behaviours = dataset.behaviour?.map(({ name }) => name) ?? [];

const lacking = {
  spikes: !population,
  influence: !hasLine({ fit }),
  behaviour: behaviours.length === 0,
} as Record<TrialPanel, boolean>;
const panels = (Object.keys(TRIAL_PANELS) as TrialPanel[]).filter((panel) => !lacking[panel]);
const shown = computed({
  get: () => panels.filter((panel) => !selection.hidden.includes(panel)),
  set: (value) => (selection.hidden = panels.filter((panel) => !value.includes(panel))),
});

/** After a jump, the trial before stays up until the next has come. */
const drawn = computed((before?: TrialDetail | false): TrialDetail | false =>
  detail.value ? detail.value.ok && detail.value.value : (before ?? false),
);
const figure = computed(
  () =>
    drawn.value &&
    trialFigure(dataset, model, drawn.value, {
      ...look.value,
      align: arrangement.value.align,
      hidden: selection.hidden,
      source: source.value,
      latentPage: latentPage.value,
      behaviour: selection.behaviour,
    }),
);

/** The spikes, where they are shown, are on the first axes. */
function pickUnit({ y }: { y: number }): void {
  const unit = Math.round(y) - 1;
  if (shown.value.includes('spikes') && unit in sources) selection.source = unit;
}
</script>

<template>
  <SelectionPanel :selection :dataset :follows="['trial', 'align', 'states']">
    <FigurePanel
      v-if="drawn && figure"
      class="trial"
      :figure
      :file-name="`${fileName} ${dataset.trialNumbers[drawn.trial] + 1}`"
      :simulated="dataset.simulated"
      @pick="pickUnit"
    />
    <ReplyStatus v-else :reply="detail" />
    <template #settings>
      <StepPicker
        v-model="part"
        label="Part"
        :title="`A long trial is shown ${PART_BINS} bins at a time.`"
        :names="parts"
      />
      <SideSetting label="Panels" help="Hiding a panel gives the others more room.">
        <NCheckboxGroup v-model:value="shown" class="panels">
          <NCheckbox
            v-for="panel in panels"
            :key="panel"
            size="small"
            :value="panel"
            :label="TRIAL_PANELS[panel]"
          />
        </NCheckboxGroup>
      </SideSetting>
      <StepPicker
        v-if="shown.includes('rates')"
        :model-value="source"
        :label="population ? 'Unit' : 'Channel'"
        :title="
          population
            ? 'The unit whose rate is shown. A click on its spikes chooses it too.'
            : 'The channel that is shown.'
        "
        :names="sources"
        @update:model-value="selection.source = $event"
      />
      <StepPicker
        v-if="shown.includes('latents')"
        :model-value="latentPage"
        label="Latents"
        title="The latents that are shown."
        :names="latentPages"
        @update:model-value="selection.latentPage = $event"
      />
      <StepPicker
        v-if="shown.includes('behaviour')"
        v-model="selection.behaviour"
        label="Behaviour"
        title="The column of behaviour that is shown."
        :names="behaviours"
      />
    </template>
  </SelectionPanel>
</template>

<style scoped>
.trial.trial {
  min-height: 480px;
}

.panels {
  display: grid;
  flex: 1;
  grid-template-columns: 1fr 1fr;
}
</style>
