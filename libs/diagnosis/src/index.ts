export { diagnose } from './hot-keys/judge/diagnose.js';
export { examine } from './hot-keys/measure/examine.js';
export type { Measurements } from './hot-keys/measurements.js';
export * from './statistics.js';
