/** What could not be looked at. A failed step narrows the report, and does not end it. */

/** Each step, the ACL rule that allows it, and what is unknown without it. */
export const STEPS = {
  connect: { aclRule: undefined, lost: 'nothing is known of its keys' },
  read: { aclRule: undefined, lost: 'a part of the traffic is unknown' },
  INFO: { aclRule: '+info', lost: 'CPU time and misses are unknown' },
  'CLUSTER NODES': { aclRule: '+cluster|nodes', lost: 'any other nodes were not examined' },
  MONITOR: { aclRule: '+monitor', lost: 'the commands on each key were not counted' },
  SELECT: { aclRule: '+select', lost: 'bytes are unknown' },
  'MEMORY USAGE': { aclRule: '+memory|usage ~*', lost: 'bytes are unknown' },
  'SLOWLOG GET': { aclRule: '+slowlog|get', lost: 'slow commands are not listed' },
  HOTKEYS: { aclRule: '+hotkeys', lost: 'bytes and CPU time are estimates' },
  'CLUSTER SLOT-STATS': { aclRule: '+cluster|slot-stats', lost: 'slots have no CPU time' },
};

export type Step = keyof typeof STEPS;

/** An alert cannot be missed for want of these. */
export const OPTIONAL_STEPS: Step[] = ['SLOWLOG GET', 'HOTKEYS', 'CLUSTER SLOT-STATS'];

export interface Gap {
  node: string;
  step: Step;
  reason: string;
  /** Present if the user's ACL rules are the reason. */
  aclRule?: string;
}

export class Gaps {
  readonly list: Gap[] = [];

  constructor(private readonly signal?: AbortSignal) {}

  add(node: string, step: Step, reason: string): void {
    this.list.push({ node, step, reason });
  }

  /** Returns null, and records the gap, if `work` fails. */
  async attempt<Result>(node: string, step: Step, work: Promise<Result>): Promise<Result | null> {
    try {
      return await work;
    } catch (error) {
      this.signal?.throwIfAborted();
      const reason = reasonOf(error);
      if (reason.startsWith('NOPERM')) {
        const { aclRule } = STEPS[step];
        this.list.push({ node, step, reason: 'this user has no permission', aclRule });
      } else {
        this.add(node, step, reason);
      }
      return null;
    }
  }
}

/** A server that does not know a command repeats its arguments, and AUTH has the password there. */
export function reasonOf(error: unknown): string {
  // OpenSSL's errors have a `reason`, without the place in its source.
  const { reason, message, code } = error as NodeJS.ErrnoException & { reason?: string };
  return (reason || message || code || 'it failed').replace(/,? with args beginning.*/s, '').trim();
}
