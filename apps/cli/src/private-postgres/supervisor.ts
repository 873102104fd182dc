import { setTimeout as sleep } from 'node:timers/promises';
import type { Instance, Launched } from './launch.js';
import { FAST_SHUTDOWN, startPostmaster, unusedPort } from './postmaster.js';

const RESTART_PAUSE_MS = 1000;
const PORT_TRIES = 3;

/** Keeps one server up on one port: nobody else would bring it back after, say, the out-of-memory killer. */
export class Supervisor {
  private stopping = false;
  private restarting?: Promise<void>;
  private readonly shutDown = (): void => void this.server.child.kill(FAST_SHUTDOWN);

  private constructor(
    private readonly instance: Instance,
    readonly port: number,
    private server: Launched,
  ) {
    process.once('exit', this.shutDown);
    this.watch();
  }

  static async start(instance: Instance): Promise<Supervisor> {
    for (let tries = 1; ; tries++) {
      const port = await unusedPort();
      try {
        return new Supervisor(instance, port, await startPostmaster(instance, port));
      } catch (error) {
        const portWasTaken = String(error).includes('could not bind');
        if (!portWasTaken || tries === PORT_TRIES) throw error;
      }
    }
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await this.restarting;
    this.server.child.ref();
    this.shutDown();
    await this.server.exited;
    process.off('exit', this.shutDown);
  }

  private watch(): void {
    this.server.child.unref();
    void this.server.exited.then((code) => {
      // A clean exit was asked for, perhaps by a service manager that is stopping Hookwright too.
      if (code !== 0) this.restarting = this.restart();
    });
  }

  private async restart(): Promise<void> {
    while (!this.stopping) {
      // The pause also lets the old backends notice; PostgreSQL refuses to start until they have gone.
      await sleep(RESTART_PAUSE_MS);
      if (this.stopping) return;
      try {
        this.server = await startPostmaster(this.instance, this.port);
        return this.watch();
      } catch {
        // PostgreSQL's log has the cause, and readiness shows the outage.
      }
    }
  }
}
