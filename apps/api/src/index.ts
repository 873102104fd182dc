export { ApiModule, HealthModule } from './api.module.js';
export { serveConsole } from './console/serve-console.js';
export { createHttpApp } from './http/create-http-app.js';
export { serveOpenApi } from './openapi/serve-openapi.js';
