/** What the terminal and the control room both say about a lab's runs. */
export * from './compare.js';
export * from './comparison-words.js';
export * from './figures.js';
export * from './spread.js';
