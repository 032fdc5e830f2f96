import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'tests/e2e',
  // A fit takes every core.
  workers: 1,
  // Generous, for slow and busy machines. No test asserts a time.
  timeout: 600_000,
  expect: { timeout: 240_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
});
