<script setup lang="ts">
import { NButton } from 'naive-ui';
import { computed } from 'vue';
import icon from '../../resources/icon.svg';
import { api, attempt } from '../api.ts';
import { useWorkspace } from '../stores/workspace.ts';

const workspace = useWorkspace();

/** The File menu has them all. */
const MOST_RECENT = 4;
const recent = computed(() =>
  workspace.state?.recent.filter(({ path }) => path !== workspace.state?.project.path).slice(0, MOST_RECENT),
);
</script>

<template>
  <div class="page split fill">
    <div class="centred stack welcome">
      <header class="row">
        <img :src="icon" alt="" width="52" height="52" />
        <div>
          <h1>Switchyard</h1>
          <p class="muted">
            Find the states of a neural population and when it switches, or decode movement.
          </p>
        </div>
      </header>
      <section class="row">
        <div class="fill">
          <h2>A session in a folder</h2>
          <p class="muted">
            IBL ALF, Kilosort or Phy output, or tables of spikes and trials. Its files are only read.
          </p>
        </div>
        <NButton type="primary" @click="attempt(api.chooseSource({ kind: 'folder' }))"
          >Open a session folder…</NButton
        >
      </section>
      <section class="row">
        <div class="fill">
          <h2>A recording in one file</h2>
          <p class="muted">NWB, MATLAB, NumPy or CSV, with spike times or binned counts.</p>
        </div>
        <NButton @click="attempt(api.chooseSource({ kind: 'file' }))">Open a file…</NButton>
      </section>
      <section class="row">
        <div class="fill">
          <h2>A simulated example</h2>
          <p class="muted">
            A simulated session with switches planted after task events. One click simulates it and fits an
            irSLDS.
          </p>
        </div>
        <NButton @click="attempt(api.start({ kind: 'example', task: 'session' }))"
          >Fit the simulated example</NButton
        >
      </section>
      <section class="row">
        <div class="fill">
          <h2>Simulated reaching</h2>
          <p class="muted">
            A cursor and 223 cosine-tuned units. One click simulates them and decodes the movement with a
            Kalman filter.
          </p>
        </div>
        <NButton @click="attempt(api.start({ kind: 'example', task: 'reaching' }))"
          >Decode simulated reaching</NButton
        >
      </section>
      <section class="row">
        <div class="fill">
          <h2>{{ recent?.length ? 'Recent projects' : 'A saved project' }}</h2>
          <ul v-if="recent?.length" aria-label="Recent projects">
            <li v-for="{ name, path } in recent" :key="path">
              <button class="bare row" :title="path" @click="attempt(api.openRecent({ path }))">
                <span class="name clipped">{{ name }}</span>
                <span class="help fill clipped">{{ path }}</span>
              </button>
            </li>
          </ul>
          <p v-else class="muted">
            A .switchyard file, with its datasets and fits. It opens without the recordings.
          </p>
        </div>
        <NButton @click="attempt(api.chooseProject(undefined))">Open a project…</NButton>
      </section>
      <p class="help">You can also drop any of these on this window. Press H for the keyboard shortcuts.</p>
    </div>
  </div>
</template>

<style scoped>
.welcome {
  gap: 10px;
  width: 760px;
  max-width: 100%;
}

header {
  gap: 16px;
  margin-bottom: 8px;
}

h1 {
  font-size: 24px;
}

section {
  gap: 32px;
  padding: 12px 20px;
  border: 1px solid var(--line);
  border-radius: 6px;
}

section > button {
  width: 196px;
}

ul {
  margin: 2px 0 0 -4px;
  padding: 0;
  list-style: none;
}

li button {
  align-items: baseline;
  width: 100%;
  padding: 2px 4px;
  border-radius: 4px;
}

li button:hover {
  background: var(--hover);
}

.name {
  max-width: 60%;
  color: var(--accent);
}
</style>
