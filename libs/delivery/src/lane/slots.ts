import type { TenantKey } from '@hookwright/common';

/** Whether a receiver has answered lately, has not been tried lately, or has stopped answering. */
export type Standing = 'answering' | 'unknown' | 'failing';

export interface SlotRequest {
  tenant: TenantKey;
  bytes: number;
  standing: Standing;
  /** The lane has nothing else in flight. */
  first: boolean;
}

/** A request takes one slot, and one more for each 32 KiB: at most 4,096 sockets or 128 MiB of bodies a process. */
export const PROCESS_SLOTS = 4096;
export const TENANT_SLOTS = 1024;
const BYTES_PER_SLOT = 32 * 1024;

class Budget {
  used = 0;
  /** The part of `used` that is held by receivers which have not answered lately. */
  doubtful = 0;

  constructor(private readonly size: number) {}

  /**
   * Each kind of request must leave room for those more likely to be quick: a lane's first for every lane that
   * answers, before any lane's second; and new receivers before those known to hang.
   */
  admits({ standing, first }: SlotRequest, weight: number): boolean {
    const size = weight > 1 ? this.size * 0.75 : this.size;
    if (this.used + weight > (first ? size : size * 0.75)) return false;
    return (
      standing === 'answering' || this.doubtful + weight <= (first && standing === 'unknown' ? size / 2 : size / 4)
    );
  }

  add({ standing }: SlotRequest, weight: number): void {
    this.used += weight;
    if (standing !== 'answering') this.doubtful += weight;
  }
}

const weightOf = ({ bytes }: SlotRequest): number => 1 + Math.floor(bytes / BYTES_PER_SLOT);

/** Bounds the sockets and memory of a process, and of each tenant in it. */
export class Slots {
  private readonly process = new Budget(PROCESS_SLOTS);
  private readonly tenants = new Map<TenantKey, Budget>();
  private readonly waiting = new Set<() => void>();

  /** If there is no room, `whenFree` is called once there may be. */
  take(request: SlotRequest, whenFree: () => void): boolean {
    const weight = weightOf(request);
    const tenant = this.tenants.get(request.tenant) ?? new Budget(TENANT_SLOTS);
    if (!this.process.admits(request, weight) || !tenant.admits(request, weight)) {
      this.waiting.add(whenFree);
      return false;
    }
    this.tenants.set(request.tenant, tenant);
    this.process.add(request, weight);
    tenant.add(request, weight);
    return true;
  }

  free(request: SlotRequest): void {
    const tenant = this.tenants.get(request.tenant)!;
    this.process.add(request, -weightOf(request));
    tenant.add(request, -weightOf(request));
    if (!tenant.used) this.tenants.delete(request.tenant);
    // The lane that has waited longest goes before the one that freed the slot.
    const [next] = this.waiting;
    if (next && this.waiting.delete(next)) next();
  }
}
