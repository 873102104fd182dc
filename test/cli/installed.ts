import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { envOf } from '../support/hookwright.js';
import { freePort, scratchDir, Service } from '../support/processes.js';
import { startReceiver } from '../support/receiver.js';

const exec = promisify(execFile);

/** Runs npm as a user would, but with the analytics of swagger-ui-dist, which a build installs, aimed at our receiver. */
export async function watchedNpm() {
  const analytics = await startReceiver();
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      !/^(SCARF_|DO_NOT_TRACK|NODE_ENV|INIT_CWD|npm_(package|lifecycle|command|config_local_prefix))/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), SCARF_LOCAL_PORT: String(analytics.port) };
  const npm = async (cwd: string, ...args: string[]) =>
    (await exec('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env })).stdout.trim();

  /** The analytics give up on a slow machine, so silence alone proves little. They must not be there at all. */
  async function expectNoAnalytics(cwd: string, ...where: string[]) {
    expect(analytics.connections).toBe(0);
    const installed = await npm(cwd, 'ls', '--all', '--parseable', ...where);
    expect(installed).toContain('node_modules/fastify');
    expect(installed).not.toContain('@scarf');
  }
  return { npm, expectNoAnalytics };
}

/** Takes an installed command from an empty folder to a delivered webhook, with no settings but a port. */
export async function expectToWork(bin: string) {
  const [port, receiver] = await Promise.all([freePort(), startReceiver()]);
  const url = `http://127.0.0.1:${port}`;
  const options = { cwd: scratchDir(), env: envOf({ PORT: String(port) }) };
  const server = await new Service(
    [bin, 'serve', '--dev'],
    options,
    async () => (await fetch(`${url}/readyz`)).ok,
  ).start();

  await exec(bin, ['subscriptions', 'create', '--tenant', 'acme', '--url', receiver.url, '--events', '*'], options);
  await exec(bin, ['publish', '--tenant', 'acme', '--type', 'task.created', '--id', 'first', '--data', '1'], options);
  expect((await receiver.untilEvent('first')).json.data).toBe(1);

  const page = await (await fetch(url)).text();
  const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)![1], url));
  expect([script.status, script.headers.get('content-type')]).toEqual([200, expect.stringContaining('javascript')]);
  expect((await fetch(`${url}/docs/swagger-ui-bundle.js`)).status).toBe(200);
  expect(await server.stop()).toBe(0);
}
