import { Problem } from '@hookwright/common';
import type { Settings } from '@hookwright/config';
import type { INestApplication } from '@nestjs/common';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { fileHeaders, IMAGE_HEADERS, pageHeaders } from './browser-rules.js';
import { readBuiltFiles, type BuiltFile } from './built-files.js';

const BUILT_CONSOLE = path.join(import.meta.dirname, '../../../../console');
const LOGO_PATH = '/branding/logo';
/** A path below these that no route took is a mistake, not one of the console's screens. */
const SERVER_PATHS = /^(api|docs|assets|branding)(\/|$)/;

function serveBranding(fastify: FastifyInstance, { portalName, portalLogo, portalColor }: Settings): void {
  const branding = { name: portalName ?? null, logo_url: portalLogo ? LOGO_PATH : null, color: portalColor ?? null };
  fastify.get('/branding.json', (_, reply) => reply.headers(fileHeaders(false)).send(branding));
  if (portalLogo)
    fastify.get(LOGO_PATH, (_, reply) => reply.headers(IMAGE_HEADERS).type(portalLogo.type).send(portalLogo.bytes));
}

async function sendFile(reply: FastifyReply, name: string, file: BuiltFile): Promise<FastifyReply> {
  // Vite puts a hash of the content into the name of everything in assets/.
  reply.headers(fileHeaders(name.startsWith('assets/'))).type(file.type);
  const encoding = file.encodingFor(reply.request.headers['accept-encoding']);
  return encoding
    ? reply.header('content-encoding', encoding).send(await file.encodedAs(encoding))
    : reply.send(file.bytes);
}

function sendPage(reply: FastifyReply, page: string | undefined, embedders: string[]): FastifyReply {
  if (!page) throw new Problem(404, 'not_found', 'The console has not been built. Run `npm run build` and restart.');
  const nonce = randomBytes(16).toString('base64');
  return reply
    .headers(pageHeaders(nonce, embedders))
    .type('text/html; charset=utf-8')
    .send(page.replaceAll('__CSP_NONCE__', nonce));
}

const asksForScreen = ({ headers }: FastifyRequest, name: string): boolean =>
  ['', 'index.html'].includes(name) || (!SERVER_PATHS.test(name) && /\btext\/html\b/.test(headers.accept ?? ''));

/** The console's files, and its one page for every address that a browser opens and no other route takes. */
export function serveConsole(app: INestApplication, settings: Settings): void {
  const fastify = app.getHttpAdapter().getInstance() as FastifyInstance;
  const files = readBuiltFiles(settings.consoleDir ?? BUILT_CONSOLE);
  const page = files.get('index.html')?.bytes.toString();
  files.delete('index.html');
  serveBranding(fastify, settings);
  fastify.get<{ Params: { '*': string } }>('/*', async (request, reply) => {
    const name = request.params['*'];
    const file = files.get(name);
    if (file) return sendFile(reply, name, file);
    if (asksForScreen(request, name)) return sendPage(reply, page, settings.portalOrigins);
    reply.callNotFound();
    return reply;
  });
}
