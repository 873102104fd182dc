export * from './client/index.js';
export * from './signing.js';
