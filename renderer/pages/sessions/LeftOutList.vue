<script setup lang="ts">
import { computed } from 'vue';
import type { LeftOut } from '../../../core/analysis/sessions/pool.ts';
import { byReason } from '../../../core/views/sessions/table.ts';
import { counted } from '../../../core/views/wording.ts';
import { useWorkspace } from '../../stores/workspace.ts';

const { leftOut } = defineProps<{ leftOut: LeftOut[] }>();
const workspace = useWorkspace();
const sessions = computed(() => new Set(leftOut.map(({ id }) => id)).size);
</script>

<template>
  <details v-if="sessions > 0" @toggle="($event.target as HTMLElement).scrollIntoView({ block: 'nearest' })">
    <summary>Left out, in whole or in part: {{ counted(sessions, 'session') }}</summary>
    <div v-for="{ reason, sessions: own } in byReason(leftOut)" :key="reason">
      <p class="muted">{{ reason }}</p>
      <button v-for="{ id, name } in own" :key="id" class="bare" @click="workspace.showItem(id)">
        {{ name }}
      </button>
    </div>
  </details>
</template>

<style scoped>
summary {
  cursor: pointer;
}

div {
  margin: 6px 0 0 14px;
}

button {
  margin-right: 14px;
  color: var(--accent);
}
</style>
