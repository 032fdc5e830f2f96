<!-- Scores, switch curves and state counts across the project's sessions. -->
<script setup lang="ts">
import { NSelect } from 'naive-ui';
import { computed, ref } from 'vue';
import { poolSessions } from '../../../core/analysis/sessions/pool.ts';
import { POOL_SECTIONS, titlesOf } from '../../../core/views/catalogue.ts';
import { INDEPENDENCE } from '../../../core/views/sessions/table.ts';
import { counted } from '../../../core/views/wording.ts';
import { api } from '../../api.ts';
import PageHeader from '../../components/PageHeader.vue';
import ReplyStatus from '../../components/ReplyStatus.vue';
import TabBar from '../../components/TabBar.vue';
import { buildHere } from '../../figures/request.ts';
import SectionView from '../../figures/SectionView.vue';
import { following } from '../../replies.ts';
import { workspace } from '../../stores/workspace.ts';
import { optionsOf } from '../../stores/drafts.ts';

const tab = workspace.viewModel('sessionsTab');
const section = computed(() => POOL_SECTIONS.find(({ id }) => id === tab.value) ?? POOL_SECTIONS[0]);
const selection = optionsOf('sessions');

const reply = following(
  () => workspace.state?.items,
  () => api.getSessions(undefined),
);

const pools = computed(() =>
  (reply.value?.ok ? poolSessions(reply.value.value) : []).map((pool) => ({
    value: JSON.stringify(pool.setup),
    label: `${counted(pool.members.length, 'session')} (${pool.name})`,
    scene: { ...pool, tested: new Map() },
  })),
);
const chosen = ref('');
const pool = computed(() => pools.value.find(({ value }) => value === chosen.value) ?? pools.value.at(0));
const ask = buildHere(() => pool.value?.scene);
const fileName = computed(() => `${workspace.state?.project.name}, across sessions`);
</script>

<template>
  <div class="page stack fill">
    <PageHeader :of="{ name: 'Across sessions', parent: null }" :simulated="pool?.scene.simulated" />
    <template v-if="pool">
      <div class="stack pool" role="group" aria-label="Pool">
        <NSelect
          v-if="pools.length > 1"
          :value="pool.value"
          :options="pools"
          @update:value="chosen = $event"
        />
        <h2 v-else>{{ pool.label }}</h2>
        <p class="help">Only sessions whose datasets were built alike are pooled. {{ INDEPENDENCE }}</p>
      </div>
      <TabBar v-model="tab" :tabs="titlesOf(POOL_SECTIONS)" />
      <SectionView :key="tab" :section :ask :selection :file-name :simulated="pool.scene.simulated" />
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
