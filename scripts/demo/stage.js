import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../../apps/cli/bin/hookwright.js', import.meta.url));

export async function until(what, probe) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(50)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** A receiver on loopback. It returns challenges; `answer` gives `[status, text?]` for everything else. */
export async function startReceiver(answer, tls) {
  const server = (tls ? createSecureServer(tls) : createServer()).on('request', async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    if (request.headers['x-webhook-event'] === 'endpoint.verification') return response.end(JSON.parse(body).challenge);
    const [status, text] = await answer({ headers: request.headers, body });
    response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { server, url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}` };
}

/** A server of the demo's own, on a free port and a throw-away database, whatever the environment says. */
export async function startHookwright() {
  const spare = await startReceiver();
  const { url } = spare;
  await once(spare.server.close(), 'close');
  const dataDir = mkdtempSync(join(tmpdir(), 'hookwright-demo-'));
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('HOOKWRIGHT_'));
  const env = { ...Object.fromEntries(inherited), HOOKWRIGHT_PORT: new URL(url).port, HOOKWRIGHT_DATA_DIR: dataDir };
  const child = spawn(process.execPath, [BIN, 'serve', '--dev'], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  let output = '';
  child.stderr.on('data', (text) => (output += text));

  async function stop() {
    child.kill();
    await exited;
    rmSync(dataDir, { recursive: true, force: true });
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop().then(() => process.exit()));

  await until('the server', () => child.exitCode !== null || output.includes('Publish an event'));
  if (child.exitCode !== null) throw (await stop(), new Error(output));
  const key = readFileSync(join(dataDir, 'admin-key'), 'utf8').trim();

  async function api(method, path, body, as = key) {
    const headers = { authorization: `Bearer ${as}` };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.status === 204 ? undefined : response.json();
  }
  return { api, dataDir, signInUrl: /\S+#key=\S+/.exec(output)[0], stop, isStopping: () => child.killed };
}
