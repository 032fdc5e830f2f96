// The main job and the lock-down, run against the packaged app, and what only a package can get wrong.
import { _electron, defineConfig } from '@playwright/test';
import usual from '../../playwright.config.ts';

// Every worker loads this file, so the usual tests start the program that `setup.ts` names.
const launch = _electron.launch.bind(_electron);
_electron.launch = (options) => launch({ ...options, executablePath: process.env.PACKAGED_APP });

export default defineConfig(usual, {
  testDir: '..',
  testMatch: ['e2e/main-job.spec.ts', 'e2e/lock-down.spec.ts', 'packaged/*.spec.ts'],
  globalSetup: './setup.ts',
  outputDir: '../../test-results',
});
