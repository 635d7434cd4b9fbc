export * from './key-counter.js';
