import { overloaded, Problem, SECOND } from '@hookwright/common';
import { Injectable, type BeforeApplicationShutdown, type OnModuleDestroy } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { setTimeout as sleep } from 'node:timers/promises';

const KIB = 1024;
/** A body is held several times over while it is parsed and stored; this keeps the process near 300 MB. */
const BUDGET_BYTES = 32 * KIB * KIB;
/** What a request costs beside its body. */
const REQUEST_BYTES = 4 * KIB;
/** The longest request is a test event's. */
const DRAIN_MS = 35 * SECOND;

/** Bounds the requests in progress, and lets them finish when the server stops. */
@Injectable()
export class Admission implements OnModuleDestroy, BeforeApplicationShutdown {
  stopping = false;
  private used = 0;
  private readonly usedByTenant = new Map<string, number>();

  enter(request: FastifyRequest, reply: FastifyReply, bodyLimit: number): void {
    if (this.stopping) throw new Problem(503, 'shutting_down', 'This server is stopping. Try again.');
    const declared = request.headers['transfer-encoding'] ? bodyLimit : Number(request.headers['content-length'] ?? 0);
    const cost = REQUEST_BYTES + (declared > bodyLimit ? 0 : declared);
    // Large bodies leave a quarter to small ones.
    if (this.used + cost > (cost > 64 * KIB ? BUDGET_BYTES * 0.75 : BUDGET_BYTES)) throw overloaded();
    // Keys bound to a tenant are in customers' hands, and one customer must not be able to take it all.
    const tenant = request.caller?.tenant?.key;
    if (tenant && (this.usedByTenant.get(tenant) ?? 0) > BUDGET_BYTES / 8) {
      throw new Problem(429, 'rate_limited', 'This tenant has too many requests in progress.');
    }
    this.add(tenant, cost);
    reply.raw.once('close', () => this.add(tenant, -cost));
  }

  onModuleDestroy(): void {
    this.stopping = true;
  }

  async beforeApplicationShutdown(): Promise<void> {
    for (const deadline = Date.now() + DRAIN_MS; this.used && Date.now() < deadline;) await sleep(20);
  }

  private add(tenant: string | undefined, cost: number): void {
    this.used += cost;
    if (!tenant) return;
    const used = (this.usedByTenant.get(tenant) ?? 0) + cost;
    if (used) this.usedByTenant.set(tenant, used);
    else this.usedByTenant.delete(tenant);
  }
}
