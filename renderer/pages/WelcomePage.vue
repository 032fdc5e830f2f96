<script setup lang="ts">
import { NButton } from 'naive-ui';
import icon from '../../resources/icon.svg';
import { api, useAttempt } from '../api.ts';

const attempt = useAttempt();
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
        <NButton @click="attempt(api.startExample({ task: 'session' }))">Fit the simulated example</NButton>
      </section>
      <section class="row">
        <div class="fill">
          <h2>Simulated reaching</h2>
          <p class="muted">
            A cursor and 223 cosine-tuned units. One click simulates them and decodes the movement with a
            Kalman filter.
          </p>
        </div>
        <NButton @click="attempt(api.startExample({ task: 'reaching' }))">Decode simulated reaching</NButton>
      </section>
      <p class="help">You can also drop a folder or a file on this window.</p>
    </div>
  </div>
</template>

<style scoped>
.welcome {
  width: 660px;
  padding-bottom: 48px;
}

header {
  gap: 16px;
  margin-bottom: 16px;
}

h1 {
  font-size: 24px;
}

section {
  gap: 32px;
  padding: 16px 20px;
  border: 1px solid var(--line);
  border-radius: 6px;
}

section button {
  width: 196px;
}
</style>
