import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADMIN_KEY, cleanUp, install, newTenant, type Server } from '../support/hookwright.js';
import { scratchDir } from '../support/processes.js';
import { until } from '../support/until.js';

const SCRIPT = `console.log(${JSON.stringify('console '.repeat(500))});`;
const LOGO = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>';
const NAVIGATION = { accept: 'text/html,application/xhtml+xml,*/*;q=0.8' };

let plain: Server;
let branded: Server;
let worker: Server;

beforeAll(async () => {
  const [CONSOLE_DIR, PORTAL_LOGO] = [scratchDir(), join(scratchDir(), 'logo.svg')];
  mkdirSync(join(CONSOLE_DIR, 'assets'));
  writeFileSync(join(CONSOLE_DIR, 'index.html'), '<meta nonce="__CSP_NONCE__"><link nonce="__CSP_NONCE__">');
  writeFileSync(join(CONSOLE_DIR, 'assets/index-1a2b.js'), SCRIPT);
  writeFileSync(join(CONSOLE_DIR, 'theme.js'), SCRIPT);
  writeFileSync(join(CONSOLE_DIR, 'module.mjs'), SCRIPT);
  writeFileSync(PORTAL_LOGO, LOGO);
  const PORTAL_ORIGINS = 'https://app.example.com/, https://*.example.org';
  const installation = await install();
  [plain, branded, worker] = await Promise.all([
    installation.serve({ CONSOLE_DIR }, '--dev'),
    installation.serve(
      { CONSOLE_DIR, PORTAL_LOGO, PORTAL_ORIGINS, PORTAL_NAME: 'Shop', PORTAL_COLOR: '#0F766E' },
      '--role',
      'api',
    ),
    installation.serve({ CONSOLE_DIR }, '--role', 'worker'),
  ]);
});
afterAll(cleanUp);

const open = (path: string, headers: Record<string, string> = NAVIGATION, server = plain) =>
  fetch(server.url + path, { headers });
const headersOf = (response: { headers: Headers }) => Object.fromEntries(response.headers);

test('every screen is the one page, under a strict policy with a nonce of its own', async () => {
  const paths = ['/', '/index.html', '/events/evt_1?tenant_id=a', '/api-keys', '/catalog/task.created'];
  const nonces = new Set();
  for (const path of paths) {
    const page = await open(path);
    const [, nonce] = /^<meta nonce="([\w+/=]{24})"><link nonce="\1">$/.exec(await page.text())!;
    nonces.add(nonce);
    expect(headersOf(page)).toMatchObject({
      'content-type': 'text/html; charset=utf-8',
      'cache-control': 'no-store',
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
      'content-security-policy': `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; img-src 'self' data:; font-src 'self'; connect-src 'self'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'`,
    });
  }
  expect(nonces.size).toBe(paths.length);
});

test('only the listed origins may embed it', async () => {
  const page = await open('/', {}, branded);
  expect(page.headers.get('content-security-policy')).toMatch(
    /frame-ancestors https:\/\/app.example.com https:\/\/\*.example.org$/,
  );
});

test.each([
  ['/api', NAVIGATION],
  ['/api/v1/nothing', NAVIGATION],
  ['/docs/nothing', NAVIGATION],
  ['/assets/index-old.js', NAVIGATION],
  ['/branding/logo', NAVIGATION],
  ['/events', {}],
  ['/assets/..%2f..%2fpackage.json', {}],
])('%s is not a screen', async (path, headers) => {
  const answer = await open(path, headers);
  expect([answer.status, answer.headers.get('content-type')]).toEqual([404, expect.stringContaining('problem+json')]);
});

test("the server's own routes stay, and a worker has no console", async () => {
  expect(await (await open('/healthz')).json()).toEqual({ status: 'ok' });
  expect(await (await open('/docs')).text()).toContain('Hookwright API');
  expect((await open('/', NAVIGATION, worker)).status).toBe(404);
});

test.each([
  ['gzip, deflate, br', 'br'],
  ['gzip;q=0.5, br;q=0', 'gzip'],
  ['gzip, br;q=0.1', 'gzip'],
  ['identity', null],
])('an asset asked for with "%s" is encoded as %s, and cached for good', async (accepted, encoding) => {
  const asset = await open('/assets/index-1a2b.js', { 'accept-encoding': accepted });
  expect([asset.headers.get('content-encoding'), await asset.text()]).toEqual([encoding, SCRIPT]);
  expect(headersOf(asset)).toMatchObject({
    'content-type': 'text/javascript; charset=utf-8',
    'cache-control': 'public, max-age=31536000, immutable',
    vary: 'accept-encoding',
  });
});

test('a module has the type without which a browser would not run it', async () => {
  expect((await open('/module.mjs')).headers.get('content-type')).toBe('text/javascript; charset=utf-8');
});

test('a file with no hash in its name is not cached', async () => {
  expect((await open('/theme.js')).headers.get('cache-control')).toBe('no-cache');
});

test('the branding is public, and its logo cannot run script', async () => {
  expect(await (await open('/branding.json')).json()).toEqual({ name: null, logo_url: null, color: null });
  const branding: any = await (await open('/branding.json', {}, branded)).json();
  expect(branding).toEqual({ name: 'Shop', logo_url: '/branding/logo', color: '#0f766e' });
  const logo = await open(branding.logo_url, NAVIGATION, branded);
  expect([logo.headers.get('content-type'), await logo.text()]).toEqual(['image/svg+xml', LOGO]);
  expect(logo.headers.get('content-security-policy')).toMatch(/^default-src 'none';.* sandbox$/);
});

test('answers with payloads or secrets are neither stored nor sniffed', async () => {
  const tenant_id = newTenant();
  const answers = [
    await plain.api.call('GET', `/events/${await plain.api.publish(tenant_id, '<script>')}`),
    await plain.api.call('POST', '/portal-sessions', { tenant_id }),
    await plain.api.call('GET', '/events/missing'),
  ];
  for (const answer of answers)
    expect(headersOf(answer)).toMatchObject({ 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' });
});

test('the banner has a link that signs the owner in, with a key that is printed nowhere else', async () => {
  const [, key] = await until('the link', () => new RegExp(`Console +${plain.url}/#key=(\\S+)`).exec(plain.log));
  expect(await plain.api.withKey(key).get('/me')).toMatchObject({ role: 'admin' });
  expect(plain.log.split(key)).toHaveLength(2);
  expect(plain.log).not.toContain(ADMIN_KEY);
  expect(branded.log).not.toContain('#key=');
});
