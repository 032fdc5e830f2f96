import { defineConfig } from '@playwright/test';

export default defineConfig({
  // A window's animations can race a test on a shared machine. One that passes its retry is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  testDir: 'tests/e2e',
  // A window mostly waits, so two keep two cores busy.
  workers: 2,
  // Generous, for slow and busy machines. No test asserts a time.
  timeout: 600_000,
  expect: { timeout: 240_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
});
