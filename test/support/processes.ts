import { type ChildProcess, execFileSync, spawn, type SpawnOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, realpathSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from './until.js';

const services = new Set<Service>();
const portClaims: ReturnType<typeof createSocket>[] = [];
let janitor: { root: string; child: ChildProcess } | undefined;

// Runs when its input closes, which happens even if Jest is killed. Each line lists what is alive.
const JANITOR_SCRIPT = `
  tree() { kill -STOP "$1" && echo "$1" && for child in $(pgrep -P "$1"); do tree "$child"; done; }
  while read -r line; do pids=$line; done
  for pid in $pids; do kill -KILL $(tree "$pid"); done
  rm -rf "$1" || { sleep 1; rm -rf "$1"; }`;

function ensureJanitor() {
  if (janitor) return janitor;
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'hookwright-test-')));
  chmodSync(root, 0o711);
  const child = spawn('sh', ['-c', JANITOR_SCRIPT, 'sh', root], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.unref();
  return (janitor = { root, child });
}

/** A new folder of mode 0700. */
export function scratchDir() {
  return mkdtempSync(join(ensureJanitor().root, 'd'));
}

/**
 * A port that stays free while its service is down: it lies below the kernel's ephemeral range,
 * and the UDP port of the same number is held as a claim that other test processes respect.
 */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < 100; tries++) {
    const port = randomInt(12_000, 32_768);
    const claim = createSocket('udp4').unref();
    try {
      await once(claim.bind(port, '127.0.0.1'), 'listening');
      const probe = createServer().listen(port, '127.0.0.1');
      await once(probe, 'listening');
      await once(probe.close(), 'close');
      portClaims.push(claim);
      return port;
    } catch {
      claim.close();
    }
  }
  throw new Error('Found no free port');
}

/** Ends whatever this test file started, and removes its scratch folders. */
export async function stopEverything() {
  for (const service of [...services].reverse()) await service.dispose();
  services.clear();
  for (const claim of portClaims.splice(0)) claim.close();
  if (!janitor) return;
  const { child } = janitor;
  janitor = undefined;
  child.ref();
  child.stdin!.end('\n');
  await once(child, 'exit');
}

/** Living processes by pid. The start time tells a process from a later one with the same pid. */
export function processTable() {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,lstart='], { encoding: 'utf8' }).trim().split('\n');
  const table = new Map<number, { parent: number; started: string }>();
  for (const row of rows) {
    const [pid, parent, state, ...started] = row.trim().split(/\s+/);
    if (!state.startsWith('Z')) table.set(Number(pid), { parent: Number(parent), started: started.join(' ') });
  }
  return table;
}

function signalAll(pids: number[], signal: NodeJS.Signals) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error: any) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}

export class Service {
  /** Everything it has written, over all its runs. */
  log = '';
  private child?: ChildProcess;
  private closed = false;
  /** Start times by pid. Remembered, because an orphan can no longer be found through its parent. */
  private readonly members = new Map<number, string>();

  constructor(
    private readonly argv: string[],
    private readonly spawnOptions: SpawnOptions,
    private readonly isReady: (self: Service) => unknown,
  ) {}

  get pid() {
    return this.child?.pid as number;
  }

  get running() {
    return this.child?.pid !== undefined && this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Rejects, with the output, if it exits before it is ready. */
  async start() {
    if (this.running) throw new Error(`${this.argv[0]} is already running`);
    const logStart = this.log.length;
    const child = spawn(this.argv[0], this.argv.slice(1), {
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
      ...this.spawnOptions,
    });
    this.child = child;
    this.closed = false;
    services.add(this);
    child.on('error', (error) => (this.log += `${error.message}\n`));
    child.on('close', () => (this.closed ||= this.child === child));
    child.unref();
    for (const output of [child.stdout, child.stderr] as (Socket | null)[]) {
      output?.setEncoding('utf8').on('data', (text) => (this.log += text));
      output?.unref();
    }
    this.tree();

    try {
      await until('it to be ready', async () => !this.running || (await this.isReady(this)), 45_000);
      if (!this.running) throw new Error(`it exited with ${await this.exited()}`);
    } catch (error: any) {
      await this.kill();
      const output = this.log.slice(logStart);
      throw new Error(`${this.argv.join(' ')} did not start: ${error.message}\n${output}`, { cause: error });
    }
    this.tree();
    return this;
  }

  /** Signals the main process alone. Gives its exit code, or null if a signal ended it. */
  async stop(signal: NodeJS.Signals = 'SIGTERM') {
    this.tree();
    this.child?.kill(signal);
    return this.exited();
  }

  /** Waits for it to end by itself, and gives the exit code. */
  async exited() {
    await until(`${this.argv[0]} to exit`, () => !this.running, 50_000);
    // The last output may still be on its way, unless an orphan keeps the pipes open.
    await until('the end of its output', () => this.closed || !this.child, 1000).catch(() => {});
    return this.child?.exitCode ?? null;
  }

  async kill() {
    signalAll(this.freeze(), 'SIGKILL');
    await until(`${this.argv[0]} and its children to die`, () => !this.running && this.tree().length === 0);
  }

  /** Repeats until no new process appears, since one may fork just before it stops. */
  freeze() {
    const frozen: number[] = [];
    for (let found = this.tree(); found.length > 0; found = this.tree().filter((pid) => !frozen.includes(pid))) {
      signalAll(found, 'SIGSTOP');
      frozen.push(...found);
    }
    return frozen;
  }

  thaw() {
    signalAll(this.tree(), 'SIGCONT');
  }

  /** How `stopEverything` ends it. */
  async dispose() {
    await this.kill();
  }

  /** The process and its descendants. A process group would miss PostgreSQL's, which each start their own. */
  private tree() {
    const table = processTable();
    for (const [pid, started] of this.members) if (table.get(pid)?.started !== started) this.members.delete(pid);
    if (this.running && table.has(this.pid)) this.members.set(this.pid, table.get(this.pid)!.started);
    for (const member of this.members.keys()) {
      for (const [pid, { parent, started }] of table) if (parent === member) this.members.set(pid, started);
    }
    ensureJanitor().child.stdin!.write(`${[...services].flatMap((service) => service.roots(table)).join(' ')}\n`);
    return [...this.members.keys()];
  }

  private roots(table: ReturnType<typeof processTable>) {
    return [...this.members]
      .filter(([pid, started]) => table.get(pid)?.started === started && !this.members.has(table.get(pid)!.parent))
      .map(([pid]) => pid);
  }
}
