/** About as many as a process can start and finish in 25 ms. */
const STARTS_A_TURN = 256;

/**
 * Rations the extra requests that lanes start in one turn of the event loop. With a backlog in every lane, they would
 * otherwise open thousands of sockets that only wait for this process, and make each turn long for everybody.
 */
export class Turns {
  private started = 0;
  private readonly waiting = new Set<() => void>();

  /** If it does not, `onNextTurn` is called in a later turn, in the order of asking. */
  allows(onNextTurn: () => void): boolean {
    if (this.started >= STARTS_A_TURN) {
      this.waiting.add(onNextTurn);
      return false;
    }
    if (this.started++ === 0) setImmediate(() => this.next());
    return true;
  }

  private next(): void {
    this.started = 0;
    for (const resume of this.waiting) {
      if (this.started >= STARTS_A_TURN) return;
      this.waiting.delete(resume);
      resume();
    }
  }
}
