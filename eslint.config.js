import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';

const shared = ['type:patterns', 'type:contracts', 'type:kit'];
const tests = ['**/*.test.ts', 'e2e/**/*.ts', 'workshop/**/*.ts'];

/** Who may import whom. Nothing may import an app. */
const boundaries = [
  'error',
  {
    depConstraints: [
      {
        sourceTag: 'type:patterns',
        onlyDependOnLibsWithTags: [],
        bannedExternalImports: ['@nestjs/*', 'pg'],
      },
      { sourceTag: 'type:contracts', onlyDependOnLibsWithTags: ['type:patterns'] },
      { sourceTag: 'type:kit', onlyDependOnLibsWithTags: shared },
      { sourceTag: 'type:service', onlyDependOnLibsWithTags: shared },
      { sourceTag: 'type:page', onlyDependOnLibsWithTags: ['type:contracts', 'type:ui'] },
      { sourceTag: 'type:ui', onlyDependOnLibsWithTags: [] },
      { sourceTag: 'type:ops', onlyDependOnLibsWithTags: [...shared, 'type:ops'] },
      { sourceTag: 'type:tool', onlyDependOnLibsWithTags: [...shared, 'type:ops'] },
      { sourceTag: 'type:testing', onlyDependOnLibsWithTags: [...shared, 'type:ops'] },
    ],
    checkDynamicDependenciesExceptions: ['@doorbuster/.*'],
  },
];

export default defineConfig(
  globalIgnores(['**/dist', '.nx', '.doorbuster']),
  js.configs.recommended,
  ts.configs.recommendedTypeChecked,
  {
    plugins: { '@nx': nx },
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@nx/enforce-module-boundaries': boundaries,
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      eqeqeq: 'error',
    },
  },
  {
    files: [...tests, '**/*.{js,cjs}', 'doorbuster'],
    extends: [ts.configs.disableTypeChecked],
    rules: {
      // A library's tests use fixtures that are built from that library.
      '@nx/enforce-module-boundaries': 'off',
      '@typescript-eslint/explicit-module-boundary-types': 'off',
    },
  },
  {
    files: ['**/*.{js,cjs}', 'doorbuster'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
);
