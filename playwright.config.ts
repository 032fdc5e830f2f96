import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'tests/e2e',
  // A window mostly waits, so two keep two cores busy.
  workers: 2,
  // Each test has an app and a folder of its own.
  fullyParallel: true,
  // Generous, for slow and busy machines. No test asserts a time.
  timeout: 600_000,
  expect: { timeout: 240_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
});
