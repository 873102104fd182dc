// Writes the SDK's types and routes from the server's OpenAPI document. With --check it only says whether they are current.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import openapiTS, { astToString } from 'openapi-typescript';
import { format, resolveConfig } from 'prettier';
import { startHookwright } from './demo/stage.js';

const HEADER = '// Written by `npm run generate` from the OpenAPI document. Do not edit.\n';

async function fetchDocument() {
  const server = await startHookwright();
  try {
    return await (await fetch(new URL('/openapi.json', server.signInUrl))).json();
  } finally {
    await server.stop();
  }
}

const document = await fetchDocument();
const routes = {};
delete document.webhooks;
for (const [path, methods] of Object.entries(document.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    if (routes[operation.operationId]) throw new Error(`Two operations are named ${operation.operationId}`);
    routes[operation.operationId] = [method.toUpperCase(), path];
    // Every refusal is a ProblemDto, which the client throws. Listing them for each operation would triple the file.
    operation.responses = Object.fromEntries(Object.entries(operation.responses).filter(([status]) => status < 300));
    delete operation.callbacks;
  }
}

const types = await openapiTS(document, { defaultNonNullable: false, emptyObjectsUnknown: true });
const files = {
  'api.ts': HEADER + astToString(types.filter(({ name }) => ['components', 'operations'].includes(name?.escapedText))),
  'routes.ts': `${HEADER}export const ROUTES = ${JSON.stringify(routes)} as const;`,
};

for (const [name, source] of Object.entries(files)) {
  const filepath = fileURLToPath(new URL(`../libs/sdk/src/generated/${name}`, import.meta.url));
  const text = await format(source, { ...(await resolveConfig(filepath)), filepath });
  if (!process.argv.includes('--check')) writeFileSync(filepath, text);
  else if (readFileSync(filepath, 'utf8') !== text) {
    console.error(`${filepath} does not match the API. Run: npm run generate`);
    process.exitCode = 1;
  }
}
