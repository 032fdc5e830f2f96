<!-- A dataset's fits. Each family of emissions has a table of its own, as their scores are in different units. -->
<script setup lang="ts">
import { computed } from 'vue';
import { duration, fixed } from '../../format.ts';
import { useWorkspace } from '../../stores/workspace.ts';
import { EMISSION_FAMILIES } from '../../../core/ssm/emissions/families.ts';

const { datasetId } = defineProps<{ datasetId: number }>();
const workspace = useWorkspace();

const families = computed(() => {
  const all = workspace.childrenOf(datasetId).filter((child) => child.kind === 'fit');
  return Object.entries(EMISSION_FAMILIES)
    .map(([family, { label, counts }]) => ({
      label,
      counts,
      fits: all.filter(({ outline }) => outline.emissions === family),
    }))
    .filter(({ fits }) => fits.length > 0);
});

const score = (value: number | null): string => (value === null ? '–' : fixed(value, 3));
</script>

<template>
  <section v-for="{ label, counts, fits } in families" :key="label">
    <h2>{{ label }} fits</h2>
    <table class="plain-table" :aria-label="`${label} fits`">
      <thead>
        <tr>
          <th>Name</th>
          <th>Active states</th>
          <th>Latents</th>
          <th>Held-out score (nats/bin)</th>
          <th v-if="counts" title="Co-smoothing">Bits/spike</th>
          <th>Time</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ id, name, outline } in fits" :key="id">
          <td>
            <button class="bare" @click="workspace.showItem(id)">{{ name }}</button>
          </td>
          <td>{{ outline.activeStates }}</td>
          <td>{{ outline.latents }}</td>
          <td>{{ score(outline.heldOutPerBin) }}</td>
          <td v-if="counts">{{ score(outline.bitsPerSpike) }}</td>
          <td>{{ duration(outline.seconds) }}</td>
        </tr>
      </tbody>
    </table>
  </section>
  <p class="help">
    {{
      families.length > 0
        ? 'A higher score predicts the held-out data better. Gaussian and Poisson scores are in different units. Compare says which differences are more than chance.'
        : 'No fit yet. Choose a model on the right, and fit it.'
    }}
  </p>
</template>

<style scoped>
section {
  margin-top: 12px;
}
</style>
