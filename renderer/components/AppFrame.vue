<script setup lang="ts">
import { computed, defineAsyncComponent } from 'vue';
import { api, useAttempt } from '../api.ts';
import WelcomePage from '../pages/WelcomePage.vue';
import { useWorkspace } from '../stores/workspace.ts';
import PageBoundary from './PageBoundary.vue';
import ProjectTree from './ProjectTree.vue';

// The other pages, and plotly above all, load after the first screen is up.
requestIdleCallback(() => void import('./PlotView.vue'));
const JobPage = defineAsyncComponent(() => import('../pages/JobPage.vue'));
const ITEM_PAGES = {
  source: defineAsyncComponent(() => import('../pages/SourcePage.vue')),
  dataset: defineAsyncComponent(() => import('../pages/DatasetPage.vue')),
  fit: defineAsyncComponent(() => import('../pages/FitPage.vue')),
  decoding: defineAsyncComponent(() => import('../pages/DecodingPage.vue')),
};

const workspace = useWorkspace();
const attempt = useAttempt();
const page = computed(() => workspace.state?.view.page);
const item = computed(() => page.value?.kind === 'item' && workspace.lineage(page.value.id).at(-1));
const job = computed(
  () => page.value?.kind === 'job' && workspace.jobs.find(({ id }) => id === page.value?.id),
);

// On the window itself, so that a dialog over the page takes a drop too.
window.addEventListener('dragover', (event) => event.preventDefault());
window.addEventListener('drop', (event) => {
  event.preventDefault();
  for (const file of event.dataTransfer?.files ?? []) void attempt(api.dropSource(file));
});
</script>

<template>
  <div v-if="workspace.state" :key="workspace.state.project.path" class="split frame">
    <ProjectTree :project="workspace.state.project" />
    <main class="split fill">
      <PageBoundary :key="`${page?.kind} ${page?.id}`">
        <JobPage v-if="job" :job />
        <component :is="ITEM_PAGES[item.kind]" v-else-if="item" :item />
        <WelcomePage v-else />
      </PageBoundary>
    </main>
  </div>
  <div v-else class="split frame">
    <p class="centred" role="alert">{{ workspace.failure }}</p>
  </div>
</template>

<style scoped>
.frame {
  height: 100%;
}
</style>
