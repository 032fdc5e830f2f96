<!-- Scores, switch curves and state counts across the project's sessions. -->
<script setup lang="ts">
import { NSelect } from 'naive-ui';
import { computed, ref } from 'vue';
import { poolSessions } from '../../../core/analysis/sessions/pool.ts';
import { INDEPENDENCE } from '../../../core/views/sessions/table.ts';
import { counted } from '../../../core/views/wording.ts';
import type { View } from '../../../electron/contract.ts';
import { api } from '../../api.ts';
import PageHeader from '../../components/PageHeader.vue';
import ReplyStatus from '../../components/ReplyStatus.vue';
import TabBar from '../../components/TabBar.vue';
import { following } from '../../replies.ts';
import { useWorkspace } from '../../stores/workspace.ts';
import PoolMembers from './PoolMembers.vue';
import PoolScores from './PoolScores.vue';
import PoolStates from './PoolStates.vue';

const TABS: Record<View['sessionsTab'], string> = {
  scores: 'Scores',
  switches: 'Switches',
  counts: 'State counts',
  sessions: 'Sessions',
};
const workspace = useWorkspace();
const tab = workspace.viewModel('sessionsTab');

const reply = following(
  () => workspace.state?.items,
  () => api.getSessions(undefined),
);

const pools = computed(() => (reply.value?.ok ? poolSessions(reply.value.value) : []));
const options = computed(() =>
  pools.value.map(({ setup, name, members }) => ({
    value: JSON.stringify(setup),
    label: `${counted(members.length, 'session')} (${name})`,
  })),
);
const chosen = ref('');
const place = computed(() =>
  Math.max(
    0,
    options.value.findIndex(({ value }) => value === chosen.value),
  ),
);
const pool = computed(() => pools.value.at(place.value));
const fileName = computed(() => `${workspace.state?.project.name}, across sessions`);
</script>

<template>
  <div class="page stack fill">
    <PageHeader title="Across sessions" :parent="null" :simulated="pool?.simulated" />
    <template v-if="pool">
      <div class="stack pool" role="group" aria-label="Pool">
        <NSelect
          v-if="pools.length > 1"
          size="small"
          :value="options[place].value"
          :options
          @update:value="chosen = $event"
        />
        <h2 v-else>{{ options[0].label }}</h2>
        <p class="help">Only sessions whose datasets were built alike are pooled. {{ INDEPENDENCE }}</p>
      </div>
      <TabBar v-model="tab" :tabs="TABS" />
      <PoolScores v-if="tab === 'scores'" :pool :file-name />
      <PoolMembers v-else-if="tab === 'sessions'" :pool />
      <PoolStates v-else :pool :tab :file-name />
    </template>
    <p v-else-if="reply?.ok" class="centred muted">
      No session has a fit yet. Fit the same model to each, here or with the command switchyard batch.
    </p>
    <ReplyStatus v-else :reply />
  </div>
</template>

<style scoped>
.pool {
  gap: 4px;
}
</style>
