// Which project may import which. A project's tag is in its project.json. Nothing imports an app.
import { builtinModules } from 'node:module';
import nx from '@nx/eslint-plugin';
import { noImportCycle } from './no-import-cycle.js';

const FOR_SERVICES = [
  'type:patterns',
  'type:nest-redis',
  'type:contracts',
  'type:kit',
  'type:platform',
  'type:formatting',
];
const FOR_OPERATIONS = [...FOR_SERVICES, 'type:cluster-ops', 'type:diagnosis', 'type:ops'];

const mayImport = (sourceTag, onlyDependOnLibsWithTags, bannedExternalImports) => ({
  sourceTag,
  onlyDependOnLibsWithTags,
  ...(bannedExternalImports && { bannedExternalImports }),
});

const depConstraints = [
  mayImport('type:patterns', [], ['@nestjs/*', 'pg']),
  mayImport('type:nest-redis', ['type:patterns'], ['pg', 'fastify', 'express']),
  mayImport('type:contracts', ['type:patterns'], ['@nestjs/*', 'pg']),
  mayImport('type:kit', []),
  mayImport('type:platform', [
    'type:patterns',
    'type:nest-redis',
    'type:contracts',
    'type:kit',
    'type:formatting',
  ]),
  mayImport('type:service', FOR_SERVICES),
  mayImport('type:cluster-ops', ['type:patterns', 'type:formatting'], ['pg']),
  mayImport(
    'type:diagnosis',
    ['type:patterns', 'type:contracts', 'type:cluster-ops', 'type:formatting'],
    ['pg'],
  ),
  mayImport('type:ops', FOR_OPERATIONS),
  mayImport('type:control', FOR_OPERATIONS),
  mayImport('type:testing', FOR_OPERATIONS),
  mayImport('type:load-tests', [...FOR_OPERATIONS, 'type:load-tests']),
  mayImport('type:tool', [...FOR_OPERATIONS, 'type:load-tests']),
  mayImport('type:page', ['type:contracts', 'type:formatting', 'type:ui']),
  mayImport('type:formatting', ['type:contracts']),
  mayImport('type:ui', []),
];

/** For source files only: the tests of a library use fixtures that are built on that library. */
const ignores = ['**/*.test.ts', 'e2e/**', 'examples/**', 'workshop/**'];

export const boundaries = [
  {
    files: ['**/*.{ts,tsx}'],
    ignores,
    plugins: { '@nx': nx, local: { rules: { 'no-import-cycle': noImportCycle } } },
    rules: {
      '@nx/enforce-module-boundaries': [
        'error',
        { depConstraints, checkDynamicDependenciesExceptions: ['@doorbuster/.*'] },
      ],
      'local/no-import-cycle': 'error',
    },
  },
  {
    files: ['libs/contracts/**/*.ts'],
    ignores,
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: `^(node:.*|${builtinModules.join('|')})$`,
              message: 'Contracts hold only schemas, so they import no Node module.',
            },
          ],
        },
      ],
    },
  },
];
