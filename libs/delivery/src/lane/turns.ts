/** About as many as a process can start and finish in 25 ms. */
const STARTS_A_TURN = 256;

/**
 * Rations the extra requests that lanes start in one turn of the event loop. With a backlog in every lane, they would
 * otherwise open thousands of sockets that only wait for this process, and make each turn long for everybody.
 */
export class Turns {
  private started = 0;
  private isScheduled = false;
  private readonly waiting = new Set<() => void>();
  private readonly deferred = new Set<() => void>();

  /** If it does not, `resume` is called in a later turn. */
  allows(resume: () => void): boolean {
    const isAllowed = this.started < STARTS_A_TURN;
    if (isAllowed) this.started++;
    else this.waiting.add(resume);
    this.schedule();
    return isAllowed;
  }

  /** Calls it once in the next turn, however many lanes wait for a ration. */
  defer(resume: () => void): void {
    this.deferred.add(resume);
    this.schedule();
  }

  private schedule(): void {
    if (!this.isScheduled) setImmediate(() => this.next());
    this.isScheduled = true;
  }

  private next(): void {
    this.started = 0;
    this.isScheduled = false;
    for (const resume of this.waiting) {
      if (this.started >= STARTS_A_TURN) break;
      this.waiting.delete(resume);
      resume();
    }
    // Last, or new events would use up every ration and starve the lanes that are behind.
    for (const resume of this.deferred) resume();
    this.deferred.clear();
  }
}
