/** No one account may fill a bulkhead, so it cannot shut the others out. */
const ACCOUNT_SHARE = 1 / 4;

/**
 * Bounds the work of one kind that is in flight, by its cost. The last request to enter may pass the
 * capacity, so that even the most expensive one is served while there is room.
 */
export class Bulkhead {
  private inFlight = 0;
  private readonly inFlightByOwner = new Map<unknown, number>();

  constructor(private readonly capacity: () => number) {}

  /** Gives the function to call when the work has ended, or undefined if there is no room. */
  enter(cost: number, owner?: string | number): (() => void) | undefined {
    const capacity = this.capacity();
    if (this.inFlight >= capacity) return undefined;
    const ownersShare = Math.ceil(capacity * ACCOUNT_SHARE);
    if ((this.inFlightByOwner.get(owner) ?? 0) >= ownersShare) return undefined;
    const counted = owner === undefined ? cost : Math.min(cost, ownersShare);
    this.add(counted, owner);
    return () => this.add(-counted, owner);
  }

  private add(cost: number, owner: string | number | undefined): void {
    this.inFlight += cost;
    if (owner === undefined) return;
    const own = (this.inFlightByOwner.get(owner) ?? 0) + cost;
    if (own > 0) this.inFlightByOwner.set(owner, own);
    else this.inFlightByOwner.delete(owner);
  }
}
