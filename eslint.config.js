import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';
import { boundaries } from './tools/eslint/boundaries.js';

const tests = ['**/*.test.ts', 'e2e/**/*.ts', 'workshop/**/*.ts'];

/** A file gets its types from the first of these that has it. */
const PROGRAMS = [
  'tsconfig.lint.json',
  'load-tests/tsconfig.k6.json',
  'libs/ui/tsconfig.json',
  'apps/control-room/tsconfig.json',
  'apps/storefront/tsconfig.json',
];

export default defineConfig(
  globalIgnores(['**/dist', '.nx', '.doorbuster']),
  js.configs.recommended,
  ts.configs.recommendedTypeChecked,
  boundaries,
  {
    languageOptions: { parserOptions: { project: PROGRAMS, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      eqeqeq: 'error',
    },
  },
  {
    files: [...tests, '**/*.{js,cjs}', 'doorbuster'],
    extends: [ts.configs.disableTypeChecked],
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'off',
    },
  },
  {
    // An example has its own dependencies, which a checkout does not install.
    files: ['examples/**/*.ts'],
    extends: [ts.configs.disableTypeChecked],
  },
  {
    files: ['**/*.{js,cjs}', 'doorbuster'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
);
