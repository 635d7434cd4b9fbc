/** The connection to one replica: it batches calls, and knows whether the replica is answering. */
import { ClientTCP } from '@nestjs/microservices';
import { RemoteBugError } from '../errors.js';
import { Deadline } from './deadline.js';
import { MAX_CALLS_A_BATCH, ping, RpcSocket, type Answer, type Batch } from './wire.js';

/** With calls waiting and nothing heard for this long, ask whether anyone is there. */
const PING_AFTER_MS = 150;
/** With no answer to that, prefer other replicas. */
const PONG_WITHIN_MS = 400;
/** With still none, stop piling calls up for it. */
const FROZEN_AFTER_MS = 2000;

export interface Call {
  pattern: string;
  input: unknown;
  deadline: Deadline;
  traceparent?: string;
  resolve(reply: unknown): void;
  reject(error: Error): void;
  /** The replica is gone or silent. `maybeRan` is false if the call never left. */
  stranded(maybeRan: boolean): void;
}

export class RpcConnection {
  /** False from a lost connection or an unanswered ping, until the next answer of any kind. */
  answering = true;
  private frozen = false;
  private readonly client: ClientTCP;
  private readonly unsent = new Map<string, Call[]>();
  private readonly waiting = new Set<Call>();
  private heardAt = 0;
  private pingedAt: number | undefined;

  constructor(
    readonly address: { host: string; port: number },
    private readonly token: string,
  ) {
    this.client = new ClientTCP({ ...address, socketClass: RpcSocket });
  }

  get load(): number {
    return this.waiting.size;
  }

  send(call: Call): void {
    if (this.frozen) return this.lose([call], new Error('not answering'), false);
    if (this.waiting.size === 0) this.heardAt = performance.now();
    this.waiting.add(call);
    if (this.unsent.size === 0) setImmediate(() => this.flush());
    const calls = this.unsent.get(call.pattern);
    if (calls) calls.push(call);
    else this.unsent.set(call.pattern, [call]);
  }

  /** Call it often. It tells a frozen replica from a slow call, and finds one that has come back. */
  watch(): void {
    const now = performance.now();
    if (this.pingedAt === undefined) {
      const silent = this.waiting.size > 0 && now - this.heardAt > PING_AFTER_MS;
      if (silent || !this.answering) this.ping(now);
      return;
    }
    const silentMs = now - Math.max(this.pingedAt, this.heardAt);
    if (silentMs > FROZEN_AFTER_MS) {
      this.frozen = true;
      this.close();
    } else if (silentMs > PONG_WITHIN_MS && this.answering) {
      this.answering = false;
      for (const call of this.waiting) call.stranded(true);
    }
  }

  close(): void {
    this.client.close();
  }

  private ping(now: number): void {
    this.pingedAt = now;
    const done = (): void => (this.pingedAt = undefined);
    const outcomes = { resolve: done, reject: done, stranded: () => undefined };
    void this.transmit([
      { pattern: ping.pattern, input: null, deadline: new Deadline(0), ...outcomes },
    ]);
  }

  private flush(): void {
    for (const calls of this.unsent.values()) {
      while (calls.length > 0) void this.transmit(calls.splice(0, MAX_CALLS_A_BATCH));
    }
    this.unsent.clear();
  }

  private async transmit(calls: Call[]): Promise<void> {
    try {
      await this.client.connect();
    } catch (error) {
      return this.lose(calls, error, false);
    }
    const batch: Batch = {
      token: this.token,
      calls: calls.map(({ input, deadline: { leftMs }, traceparent }) =>
        traceparent ? [input, leftMs, traceparent] : [input, leftMs],
      ),
    };
    const unanswered = new Set(calls);
    this.client.send<Answer[], Batch>(calls[0]!.pattern, batch).subscribe({
      next: (answers) => {
        this.answering = true;
        this.frozen = false;
        this.heardAt = performance.now();
        for (const [index, reply, failure] of answers) {
          const call = calls[index]!;
          unanswered.delete(call);
          this.waiting.delete(call);
          if (!failure) call.resolve(reply);
          else call.reject(new (failure.bug ? RemoteBugError : Error)(failure.message));
        }
      },
      error: (error: unknown) => this.lose(unanswered, error, true),
    });
  }

  private lose(calls: Iterable<Call>, cause: unknown, maybeRan: boolean): void {
    this.answering = false;
    const { host, port } = this.address;
    const error = new Error(`${host}:${port}: ${(cause as Error).message}`);
    for (const call of calls) {
      this.waiting.delete(call);
      call.stranded(maybeRan);
      call.reject(error);
    }
  }
}
