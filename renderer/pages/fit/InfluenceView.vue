<script setup lang="ts">
import { computed } from 'vue';
import { meanInfluence, orderWarning } from '../../../core/views/states/state-line.ts';
import FigurePanel from '../../components/FigurePanel.vue';
import NoteList from '../../components/NoteList.vue';
import ReplyStatus from '../../components/ReplyStatus.vue';
import { useExploring } from './exploring.ts';
import SelectionPanel from './SelectionPanel.vue';

defineProps<{ fileName: string }>();
const { dataset, fit, look, order, binValues } = useExploring();
const law = fit.model.transitions;
const warning = orderWarning(law);
const reply = computed(() => binValues('influence'));
const figure = computed(
  () => reply.value?.ok && meanInfluence(dataset, law, reply.value.value, { ...order.value, ...look.value }),
);
</script>

<template>
  <SelectionPanel :follows="['align', 'group']">
    <NoteList kind="Warnings" :notes="warning ? [warning] : []" />
    <FigurePanel v-if="figure" :figure :file-name :simulated="dataset.simulated" />
    <ReplyStatus v-else :reply />
  </SelectionPanel>
</template>
