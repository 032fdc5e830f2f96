<!-- One trial's figure, built here from the trials that were fetched ahead, so that a key shows the next at once. -->
<script setup lang="ts">
import { oneTrial, sourceNames, trialFigure } from '../../../core/views/states/trial.ts';
import { useExploring } from '../../figures/exploring.ts';
import { type Ask, buildHere } from '../../figures/request.ts';
import SectionView from '../../figures/SectionView.vue';

defineProps<{ fileName: string }>();
const { dataset, fit, selection, shown, detailOf } = useExploring();
const section = { id: 'trial', title: oneTrial.title, entries: [oneTrial] };

const ask: Ask = (entry, shown) => {
  const detail = detailOf(shown.trial as number, shown.part);
  if (!detail?.ok) return detail;
  const build: typeof entry.build = (_, chosen, values) =>
    trialFigure(dataset, fit.model, detail.value, { ...chosen, ...values });
  return buildHere(() => ({ dataset, fit }))({ ...entry, build }, shown);
};

/** The spikes, where they are shown, are on the first axes. */
function pickUnit({ y }: { y: number }): void {
  const unit = Math.round(y) - 1;
  if (dataset.population && !selection.hidden.includes('spikes') && unit in sourceNames(dataset))
    selection.source = unit;
}
</script>

<template>
  <SectionView
    :section
    :ask
    :selection
    :shown
    :dataset
    :file-name
    :simulated="dataset.simulated"
    @pick="pickUnit"
  />
</template>
