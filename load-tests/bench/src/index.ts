export type { Finding, SurveyResult } from './bench.js';
export * from './benches/index.js';
export type { BenchResult, Figures } from './measure/compare.js';
export * from './run.js';
export * from './surveys/index.js';
