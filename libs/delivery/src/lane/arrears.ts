/** Enough to go on sending while the next commit is made. */
const TOLERATED = 128;
/** More than this is a backlog. It is left to the ledger, and publishers are not made to wait for it. */
const MOST_COUNTED = 4096;
/** A publish waits in proportion to the work it brings, so a lone event hardly notices somebody's import. */
const HOLD_MS = { perDelivery: 15, longest: 250 };

/**
 * Counts the new deliveries that wait only for this process's time, and holds publishers back until few are left.
 * Accepting is cheaper than sending, so it would run ahead, and each delivery would go stale and be fetched again.
 */
export class Arrears {
  private count = 0;
  private holds: { until: number; release: () => void }[] = [];

  add(): void {
    if (this.count < MOST_COUNTED) this.count++;
  }

  pay(): void {
    if (this.count) this.count--;
  }

  /** What a publish with this many deliveries is to wait for, if anything. */
  hold(deliveries: number): Promise<void> | undefined {
    if (this.count <= TOLERATED) return undefined;
    const until = performance.now() + Math.min(deliveries * HOLD_MS.perDelivery, HOLD_MS.longest);
    return new Promise((release) => this.holds.push({ until, release }));
  }

  /** When no lane waits for a turn, whatever is still unsent waits for its receiver, and that must hold up nobody. */
  review(lanesWait: boolean): void {
    if (!lanesWait) this.count = 0;
    const now = this.count > TOLERATED ? performance.now() : Infinity;
    for (const { until, release } of this.holds) if (until <= now) release();
    this.holds = this.holds.filter(({ until }) => until > now);
  }
}
