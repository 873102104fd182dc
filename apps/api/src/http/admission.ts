import { overloaded, Problem, SECOND } from '@hookwright/common';
import { Injectable, type BeforeApplicationShutdown, type OnModuleDestroy } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const KIB = 1024;
/** A body is held several times over while it is parsed and stored; this keeps the process near 350 MB. */
const BUDGET_BYTES = 32 * KIB * KIB;
/** What a request costs beside its body. */
const REQUEST_BYTES = 4 * KIB;
/** The longest request is a test event's. */
const DRAIN_MS = 35 * SECOND;
/** How long a server that stops waits for a client to send the rest of a request, or to read the rest of an answer. */
const SLOW_CLIENT_MS = 2 * SECOND;

interface Visit {
  reply: FastifyReply;
  cost: number;
  tenant?: string;
}

const waitsForServer = ({ reply }: Visit): boolean => reply.request.raw.complete && !reply.raw.writableEnded;

/** Bounds the requests in progress, and lets them finish when the server stops. */
@Injectable()
export class Admission implements OnModuleDestroy, BeforeApplicationShutdown {
  stopping = false;
  private used = 0;
  private readonly usedByTenant = new Map<string, number>();
  private readonly visitsBySocket = new Map<Socket, Set<Visit>>();

  enter(request: FastifyRequest, reply: FastifyReply, bodyLimit: number): void {
    if (this.stopping) throw new Problem(503, 'shutting_down', 'This server is stopping. Try again.');
    const { socket } = request.raw;
    // The client left while its key was looked up, so no event would ever give its room back.
    if (socket.destroyed) throw new Problem(400, 'malformed', 'The connection was closed.');
    const declared = request.headers['transfer-encoding'] ? bodyLimit : Number(request.headers['content-length'] ?? 0);
    const cost = REQUEST_BYTES + (declared > bodyLimit ? 0 : declared);
    // Large bodies leave a quarter to small ones.
    if (this.used + cost > (cost > 64 * KIB ? BUDGET_BYTES * 0.75 : BUDGET_BYTES)) throw overloaded();
    // Keys bound to a tenant are in customers' hands, and one customer must not be able to take it all.
    const tenant = request.caller?.tenant?.key;
    if (tenant && (this.usedByTenant.get(tenant) ?? 0) > BUDGET_BYTES / 8) {
      throw new Problem(429, 'rate_limited', 'This tenant has too many requests in progress.');
    }
    const visit = { reply, cost, tenant };
    const visits = this.visitsOn(socket).add(visit);
    this.add(tenant, cost);
    reply.raw.once('close', () => this.leave(visits, visit));
  }

  onModuleDestroy(): void {
    this.stopping = true;
  }

  async beforeApplicationShutdown(): Promise<void> {
    const deadline = Date.now() + DRAIN_MS;
    for (let workedAt = Date.now(); this.used && Date.now() < Math.min(deadline, workedAt + SLOW_CLIENT_MS);) {
      await sleep(20);
      if ([...this.visitsBySocket.values()].some((visits) => [...visits].some(waitsForServer))) workedAt = Date.now();
    }
  }

  /** A pipelined request that is waiting for its turn is not told when its connection closes. */
  private visitsOn(socket: Socket): Set<Visit> {
    const known = this.visitsBySocket.get(socket);
    if (known) return known;
    const visits = new Set<Visit>();
    this.visitsBySocket.set(socket, visits);
    socket.once('close', () => {
      this.visitsBySocket.delete(socket);
      for (const visit of visits) this.leave(visits, visit);
    });
    return visits;
  }

  private leave(visits: Set<Visit>, visit: Visit): void {
    if (visits.delete(visit)) this.giveBack(visit, Date.now() + DRAIN_MS);
  }

  /** The body of a client that has given up is still held, until the work on it has ended. */
  private giveBack(visit: Visit, deadline: number): void {
    if (waitsForServer(visit) && Date.now() < deadline) setTimeout(() => this.giveBack(visit, deadline), 100);
    else this.add(visit.tenant, -visit.cost);
  }

  private add(tenant: string | undefined, cost: number): void {
    this.used += cost;
    if (!tenant) return;
    const used = (this.usedByTenant.get(tenant) ?? 0) + cost;
    if (used) this.usedByTenant.set(tenant, used);
    else this.usedByTenant.delete(tenant);
  }
}
