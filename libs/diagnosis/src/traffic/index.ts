export { openInput, printable, type Input } from '../input/index.js';
export * from './excerpt.js';
export type { LogOptions } from './formats/format.js';
export { DATE_ORDERS } from './formats/time-reader.js';
export * from './profile.js';
export * from './random.js';
export * from './read-log.js';
export * from './what-if/predict.js';
export type { WhatIf } from './what-if/what-if.js';
