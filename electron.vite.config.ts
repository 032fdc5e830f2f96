import vue from '@vitejs/plugin-vue';
import { defineConfig } from 'electron-vite';

export default defineConfig({
  main: {
    build: {
      // The command line shares these bundles, and runs on Node 20.
      target: 'node20.19',
      rolldownOptions: {
        input: { main: 'electron/main.ts', job: 'electron/job.ts', cli: 'core/cli/main.ts' },
      },
    },
  },
  preload: {
    // A sandboxed preload script is one CommonJS file.
    build: { rolldownOptions: { input: 'electron/preload.ts', output: { format: 'cjs' } } },
  },
  renderer: {
    root: 'renderer',
    plugins: [vue()],
    build: { rolldownOptions: { input: 'renderer/index.html' } },
  },
});
