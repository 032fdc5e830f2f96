<!-- Stands in for a figure whose numbers have not come, or could not be had. -->
<script setup lang="ts">
import type { Outcome } from '../../electron/contract.ts';
import { inAppWords } from '../forms/wording.ts';

const { waiting = 'Loading…' } = defineProps<{ reply: Outcome<unknown> | null; waiting?: string }>();
</script>

<template>
  <p v-if="reply && !reply.ok" class="centred muted" role="alert">{{ inAppWords(reply.message) }}</p>
  <p v-else class="centred muted" role="status">{{ waiting }}</p>
</template>
