// Jest runs everything as CommonJS, ESM-only packages included: its ESM mode fails on Nest's
// Fastify adapter.
const swc = {
  swcrc: false,
  module: { type: 'commonjs' },
  jsc: {
    target: 'es2022',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
  },
};

/** Large packages that are CommonJS already. Transforming them only costs time. */
const COMMONJS = [
  ...['@opentelemetry/api', 'ajv', 'avvio', 'fastify', 'find-my-way', 'ioredis', 'pg', 'pino'],
  ...['axe-core', 'playwright-core', 'prom-client', 'rxjs', 'semver', 'typescript'],
];

// Run Jest through `npm test` or `nx test`, which install programs and start the shared stack.
export default {
  testMatch: ['<rootDir>/{apps,e2e,infra,libs,load-tests,tools}/**/*.test.ts'],
  testTimeout: 90_000,
  // Reading a global is slow in Jest's sandbox. These become local variables of each module.
  sandboxInjectedGlobals: ['Array', 'JSON', 'Math', 'Number', 'Object', 'Reflect', 'String'],
  transform: { '\\.(ts|m?js)$': ['@swc/jest', swc] },
  transformIgnorePatterns: [`/node_modules/(${COMMONJS.join('|')})/`],
  resolver: '<rootDir>/libs/testing/jest-resolver.cjs',
  moduleNameMapper: {
    '^@doorbuster/load-tests/(crowd|visit)$': '<rootDir>/load-tests/lib/traffic/$1.ts',
    '^@doorbuster/load-tests/visit$': '<rootDir>/load-tests/lib/traffic/visit.ts',
    '^@doorbuster/([^/]+)$': '<rootDir>/libs/$1/src/index.ts',
    '^@doorbuster/([^/]+)/(.+)$': '<rootDir>/libs/$1/src/$2/index.ts',
  },
  modulePathIgnorePatterns: ['<rootDir>/.nx/', '<rootDir>/.doorbuster/'],
};
