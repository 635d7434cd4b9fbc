export type { Figures, Finding, Rounds, ScenarioResult } from './bench.js';
export * from './benches/index.js';
export type { BenchResult } from './measure/compare.js';
export * from './run.js';
export * from './scenarios/index.js';
