export * from './open-input.js';
export * from './read-lines.js';
export * from './skipped-lines.js';
export * from './printable.js';
