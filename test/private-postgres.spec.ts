import { transformFileSync } from '@swc/core';
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { postgresAccount } from '../apps/cli/src/private-postgres/account.js';
import { privatePostgresUrl } from '../apps/cli/src/private-postgres/index.js';
import { queryOnce } from './support/postgres.js';
import { processTable, scratchDir, Service, stopEverything } from './support/processes.js';
import { until } from './support/until.js';

const SOURCE = join(__dirname, '../apps/cli/src/private-postgres');
const isRoot = process.getuid?.() === 0;
const testAsRoot = isRoot && process.platform === 'linux' ? test : test.skip;

// Stands in for hookwright: on SIGINT it keeps running, as if draining, and on SIGTERM it stops.
const HOST = `
  import { startPrivatePostgres } from './index.js';
  const postgres = await startPrivatePostgres(process.argv[2]);
  const alive = setInterval(() => {}, 1000);
  process.on('SIGINT', () => console.log('draining'));
  process.on('SIGTERM', () => postgres.stop().then(() => clearInterval(alive)));
  process.on('SIGUSR2', () => process.exit(1));
  console.log(postgres.url);`;

let hostScript: string;
let dataDir: string;

beforeAll(() => {
  const folder = scratchDir();
  chmodSync(folder, 0o755);
  for (const file of readdirSync(SOURCE)) {
    const { code } = transformFileSync(join(SOURCE, file), { jsc: { target: 'es2022' } });
    writeFileSync(join(folder, file.replace(/ts$/, 'js')), code);
  }
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  writeFileSync((hostScript = join(folder, 'host.js')), HOST);
  dataDir = newDataDir();
});

afterAll(stopEverything);

/** Too long for a socket, awkward for a shell, and below a folder that only its owner can enter. */
function newDataDir() {
  const path = join(scratchDir(), `it's a "long" path ${'x'.repeat(120)}`, '.hookwright');
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

const hosts: Service[] = [];
afterEach(() => Promise.all(hosts.splice(0).map((host) => host.stop())));

function hostOn(folder: string, { prefix = [] as string[], isReady = urlOf as (host: Service) => unknown } = {}) {
  const host = new Service([...prefix, process.execPath, hostScript, folder], { cwd: '/' }, isReady);
  hosts.push(host);
  return host;
}

const urlOf = (host: Service) => /^(postgres:\S+)\n/m.exec(host.log)?.[1] as string;
const start = (folder = dataDir) => hostOn(folder).start();
const pidFile = () => join(dataDir, 'postgres/postmaster.pid');
const postmasterPid = () => parseInt(readFileSync(pidFile(), 'utf8'));
const isAlive = (pid: number) => processTable().has(pid);

/** Commits a row, and returns a check that a later server still has it. */
async function leaveMark(host: Service) {
  await queryOnce(urlOf(host), 'CREATE TABLE IF NOT EXISTS marks (id uuid DEFAULT gen_random_uuid())');
  const [{ id }] = await queryOnce(urlOf(host), 'INSERT INTO marks DEFAULT VALUES RETURNING id');
  return async (later: Service) =>
    expect(await queryOnce(urlOf(later), 'SELECT id FROM marks WHERE id = $1', [id])).toEqual([{ id }]);
}

describe('the private database', () => {
  test('is durable, in UTF-8, and closed to everyone but its owner', async () => {
    const url = urlOf(await start());

    const names = ['fsync', 'synchronous_commit', 'full_page_writes', 'server_encoding', 'listen_addresses'];
    const settings = await queryOnce(url, 'SELECT current_setting(name) FROM unnest($1::text[]) name', [names]);
    expect(settings.map((row) => row.current_setting)).toEqual(['on', 'on', 'on', 'UTF8', '127.0.0.1']);

    await expect(queryOnce(url.replace(/:[\w-]+@/, ':wrong@'), 'SELECT 1')).rejects.toThrow(/password/);
    const paths = [dirname(dataDir), dataDir, ...readdirSync(dataDir).map((name) => join(dataDir, name))];
    expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  });

  test('tells its URL while it runs, stops cleanly, and keeps its data', async () => {
    expect(await privatePostgresUrl(newDataDir())).toBeUndefined();
    const host = await start();
    const expectMark = await leaveMark(host);
    expect(await privatePostgresUrl(dataDir)).toBe(urlOf(host));

    const busyClient = queryOnce(urlOf(host), 'SELECT pg_sleep(600)').catch((error) => error.message);
    await until('the query', async () => {
      return (await queryOnce(urlOf(host), "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).length;
    });
    expect(await host.stop()).toBe(0);
    expect(await busyClient).toMatch(/terminating connection/);
    expect(existsSync(pidFile())).toBe(false);
    expect(await privatePostgresUrl(dataDir)).toBeUndefined();

    await expectMark(await start());
  });

  test('goes to exactly one of several that start together', async () => {
    const results = await Promise.allSettled([start(), start(), start()]);

    const refusals = results.filter((result) => result.status === 'rejected').map(({ reason }) => reason.message);
    const refusal = expect.stringContaining(`Another Hookwright is already using ${dataDir}`);
    expect(refusals).toEqual([refusal, refusal]);
    await leaveMark(hosts.find((host) => host.running)!);
  });

  test('outlasts Ctrl-C while Hookwright drains', async () => {
    const host = await start();
    process.kill(-host.pid, 'SIGINT');
    await until('the signal', () => host.log.includes('draining'));
    await leaveMark(host);
  });

  test('stops when Hookwright exits without stopping it', async () => {
    const host = await start();
    const postmaster = postmasterPid();
    await host.stop('SIGUSR2');
    await until('PostgreSQL to stop', () => !isAlive(postmaster));
  });

  test('names the version to install when none can open the cluster', async () => {
    const folder = newDataDir();
    mkdirSync(join(folder, 'postgres'));
    writeFileSync(join(folder, 'postgres/PG_VERSION'), '99\n');
    await expect(start(folder)).rejects.toThrow(/made by PostgreSQL 99.*Install them with `.*postgresql[-@=]99`/);
  });

  test('leaves a folder that is not a cluster alone', async () => {
    const folder = newDataDir();
    mkdirSync(join(folder, 'postgres'));
    writeFileSync(join(folder, 'postgres/notes'), 'mine');
    await expect(start(folder)).rejects.toThrow(/is not a PostgreSQL cluster/);
    expect(readdirSync(join(folder, 'postgres'))).toEqual(['notes']);
  });
});

describe('after kill -9', () => {
  test('of Hookwright alone, the orphaned server is replaced', async () => {
    const host = await start();
    const expectMark = await leaveMark(host);
    const orphan = postmasterPid();
    await host.stop('SIGKILL');
    expect(isAlive(orphan)).toBe(true);

    await expectMark(await start());
    expect(isAlive(orphan)).toBe(false);
  });

  test('of PostgreSQL alone, it comes back under the same URL', async () => {
    const host = await start();
    const expectMark = await leaveMark(host);
    const killed = postmasterPid();
    process.kill(killed, 'SIGKILL');

    await until('a new server', () => postmasterPid() !== killed && queryOnce(urlOf(host), 'SELECT 1'));
    await expectMark(host);
  });

  test('of everything, a process that now has the old pid is neither an obstacle nor harmed', async () => {
    const host = await start();
    const expectMark = await leaveMark(host);
    await host.kill();
    const bystander = await new Service(['sleep', '600'], { ...postgresAccount(), cwd: '/' }, () => true).start();
    writeFileSync(pidFile(), readFileSync(pidFile(), 'utf8').replace(/^\d+/, String(bystander.pid)));
    expect(await privatePostgresUrl(dataDir)).toBeUndefined();

    await expectMark(await start());
    expect(isAlive(bystander.pid)).toBe(true);
  });

  test('of everything, an empty pid file is no obstacle', async () => {
    const host = await start();
    const expectMark = await leaveMark(host);
    await host.kill();
    writeFileSync(pidFile(), '');
    await expectMark(await start());
  });

  test.each([
    ['everything', (host: Service) => host.kill()],
    ['Hookwright alone', (host: Service) => host.stop('SIGKILL')],
  ])('of %s during the first start, the next one succeeds', async (_, interrupt) => {
    const folder = newDataDir();
    const isUnderWay = () => ['postgres.new/cluster', 'postgres'].some((path) => existsSync(join(folder, path)));
    await interrupt(await hostOn(folder, { isReady: isUnderWay }).start());
    await leaveMark(await start(folder));
  });
});

describe('as root', () => {
  testAsRoot("it runs as another user, with no more than an ordinary container's capabilities", async () => {
    const folder = newDataDir();
    const prefix = ['setpriv', '--bounding-set=-all,+chown,+dac_override,+fowner,+kill,+setgid,+setuid'];
    await leaveMark(await hostOn(folder, { prefix }).start());

    expect(statSync(join(folder, 'postgres/base')).uid).not.toBe(0);
    expect(statSync(folder)).toMatchObject({ uid: 0, mode: 0o40700 });
  });

  testAsRoot('it opens a cluster that root restored from a backup', async () => {
    const host = await start();
    const expectMark = await leaveMark(host);
    await host.stop();
    const restored = newDataDir();
    execFileSync('cp', ['-R', `${dataDir}/.`, restored]);
    await expectMark(await start(restored));
  });

  testAsRoot("an ordinary user's start is covered too", async () => {
    const { uid, gid } = postgresAccount()!;
    const folder = newDataDir();
    for (const path of [folder, dirname(folder), dirname(dirname(folder))]) chownSync(path, uid, gid);
    // Node itself may be installed where only root can reach it, so the user changes after it has started.
    const becomeUser = `data:text/javascript,process.setgroups([]);process.setgid(${gid});process.setuid(${uid})`;
    const host = new Service([process.execPath, '--import', becomeUser, hostScript, folder], { cwd: '/' }, urlOf);
    hosts.push(host);
    await leaveMark(await host.start());
  });
});
