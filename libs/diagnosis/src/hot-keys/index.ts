/** Hot keys of any Redis, or of a MONITOR file: `measure` looks, `judge` explains, `report` tells. */
export { printable } from '../input/printable.js';
export * from './measure/redis-url.js';
export * from './report/report-on-file.js';
export * from './report/report-on-server.js';
export type * from './report/report.js';
