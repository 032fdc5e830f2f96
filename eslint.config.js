import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import vue from 'eslint-plugin-vue';
import globals from 'globals';
import ts from 'typescript-eslint';

// A folder of core/ imports only from the folders before it.
const LAYERS = [
  'numerics',
  'data',
  'formats',
  'models',
  'inference',
  'decoding',
  'analysis',
  'figures',
  'project',
  'jobs',
  'library',
  'cli',
];

const forbid = (files, ...patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

const layerRules = LAYERS.map((layer, index) =>
  forbid([`core/${layer}/**`], {
    regex: `^(\\.\\./)+(${[...LAYERS.slice(index + 1), 'electron', 'renderer'].join('|')})/|^(electron|vue|pinia)$`,
    message: 'A folder of core/ imports only from the layers below it.',
  }),
);

export default defineConfig(
  globalIgnores(['out', 'dist', '.toolchain', 'test-results']),
  js.configs.recommended,
  ts.configs.strict,
  vue.configs['flat/essential'],
  { languageOptions: { globals: globals.node } },
  { files: ['renderer/**', 'tests/e2e/**'], languageOptions: { globals: globals.browser } },
  {
    files: ['**/*.vue'],
    languageOptions: { parserOptions: { parser: ts.parser } },
    rules: { 'vue/no-v-html': 'error' },
  },
  {
    files: ['core/**', 'electron/**', 'renderer/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  layerRules,
  forbid(['electron/**'], { regex: '/renderer/', message: 'The main process does not import the renderer.' }),
  forbid(
    ['renderer/**'],
    { regex: '/electron/', allowTypeImports: true, message: 'The renderer takes only types from electron/.' },
    { regex: '^(node:|electron$)', message: 'The renderer is sandboxed.' },
  ),
);
