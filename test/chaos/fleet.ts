import { install, type Backend, type Installation, type Server } from '../support/hookwright.js';

/** Two API nodes and three workers on one database. */
export class Fleet {
  private constructor(
    readonly installation: Installation,
    readonly apis: Server[],
    readonly workers: Server[],
  ) {}

  static async start(backend: Backend) {
    const installation = await install(backend);
    const start = (role: string, length: number) =>
      Promise.all(Array.from({ length }, () => installation.serve({}, '--role', role)));
    return new Fleet(installation, ...(await Promise.all([start('api', 2), start('worker', 3)])));
  }

  get servers() {
    return [...this.apis, ...this.workers];
  }

  /** Throws unless every process has its database and its queue, and every worker its lease. */
  async expectWhole() {
    for (const { url } of this.servers)
      expect(await (await fetch(`${url}/readyz`)).json()).toHaveProperty('queue', 'up');
    const leases = await this.installation.database.query(`select from workers where seen_at > now() - interval '3 s'`);
    expect(leases).toHaveLength(this.workers.length);
    return true;
  }

  get loggedErrors() {
    return this.servers.flatMap(({ log }) => log.split('\n').filter((line) => line.includes('"level":"error"')));
  }
}
