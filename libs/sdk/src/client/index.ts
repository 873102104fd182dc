// Nothing here may import from Node.js: browsers use it too.
export { Client, type ClientOptions, type PublishOptions } from './client.js';
export { HookwrightError } from './errors.js';
export { RawJson } from './json.js';
export type * from './types.js';
