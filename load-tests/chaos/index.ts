export * from './checker/check.js';
export * from './run.js';
