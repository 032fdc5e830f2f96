import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import vue from '@vitejs/plugin-vue';
import { defineConfig } from 'electron-vite';

export default defineConfig({
  main: {
    build: {
      // The command line shares these bundles, and runs on Node 20.
      target: 'node20.19',
      // Every command and every thread loads these, and one bundle loads far sooner than their hundreds of files.
      externalizeDeps: {
        exclude: ['commander', 'd3-random', 'jstat', 'ml-kmeans', 'ml-matrix', 'pure-rand', 'zod'],
      },
      // A worker thread loads the chunk that started it. Both `job` and `cli` reach that code, which keeps
      // it in a chunk of its own, apart from either entry.
      rolldownOptions: {
        input: {
          main: 'electron/main.ts',
          job: 'electron/job.ts',
          cli: 'core/cli/main.ts',
          library: 'core/library/index.ts',
        },
      },
    },
    plugins: [
      { name: 'executable-cli', writeBundle: ({ dir = '' }) => chmodSync(join(dir, 'cli.js'), 0o755) },
    ],
  },
  preload: {
    // A sandboxed preload script is one CommonJS file.
    build: { rolldownOptions: { input: 'electron/preload.ts', output: { format: 'cjs' } } },
  },
  renderer: {
    root: 'renderer',
    plugins: [vue()],
    build: { chunkSizeWarningLimit: 4000, rolldownOptions: { input: 'renderer/index.html' } },
  },
});
