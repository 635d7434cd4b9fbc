/**
 * Calls other services over Nest's TCP transport, with what that transport leaves out: a deadline,
 * balancing over the replicas on the roster, and going round one that has died or frozen.
 */
import type { RpcMethod } from '@doorbuster/contracts';
import { Injectable } from '@nestjs/common';
import { SpanKind } from '@opentelemetry/api';
import { Config } from '../config.js';
import { Membership } from '../membership.js';
import { currentTraceparent, inSpan } from '../tracing/spans.js';
import type { Deadline } from './deadline.js';
import { RpcConnection } from './rpc-connection.js';
import { rpcStep } from './wire.js';

const WATCH_EVERY_MS = 100;

@Injectable()
export class RpcClient {
  /** By service, then by address. */
  private readonly connections = new Map<string, Map<string, RpcConnection>>();
  /** To replicas that are no longer in the service registry. They are the last choice. */
  private readonly unlisted = new WeakSet<RpcConnection>();

  constructor(
    private readonly membership: Membership,
    private readonly config: Config,
  ) {
    setInterval(() => this.watch(), WATCH_EVERY_MS).unref();
  }

  /** Rejects when the deadline passes or no replica answers. The call may then have run, or not. */
  call<Input, Reply>(
    method: RpcMethod<Input, Reply>,
    input: NoInfer<Input>,
    deadline: Deadline,
  ): Promise<Reply> {
    const parent = currentTraceparent();
    if (!parent) return this.send(method, input, deadline);
    return inSpan(rpcStep(method.pattern, SpanKind.CLIENT), parent, () =>
      this.send(method, input, deadline, currentTraceparent()),
    );
  }

  private send<Input, Reply>(
    method: RpcMethod<Input, Reply>,
    input: Input,
    deadline: Deadline,
    traceparent?: string,
  ): Promise<Reply> {
    const { service, pattern, repeatable } = method;
    return new Promise<Reply>((resolve, reject) => {
      const { leftMs } = deadline;
      const first = this.choose(service);
      if (leftMs === 0) throw new Error(`No time was left to call ${pattern}`);
      if (!first) throw new Error(`No replica of ${service} is running`);

      const timer = setTimeout(() => reject(new Error(`${pattern} took too long`)), leftMs);
      // A call that was sent on stays open with its silent replica. The first answer wins, and
      // only the latest attempt can fail it.
      let latest = first;
      const attempt = (connection: RpcConnection): void => {
        latest = connection;
        connection.send({
          pattern,
          input,
          deadline,
          traceparent,
          resolve: (reply) => {
            clearTimeout(timer);
            resolve(reply as Reply);
          },
          reject: (error) => {
            if (connection !== latest) return;
            clearTimeout(timer);
            reject(error);
          },
          stranded: (maybeRan) => {
            if (connection !== latest || (maybeRan && !repeatable)) return;
            const other = this.choose(service);
            if (other?.answering && deadline.leftMs > 0) attempt(other);
          },
        });
      };
      attempt(first);
    });
  }

  /**
   * Replicas that answer take turns, a millisecond each, so that the calls of one moment stay one
   * batch. If none answers, any is tried: it may only be slow, or back by now.
   */
  private choose(service: string): RpcConnection | undefined {
    const all = [...(this.connections.get(service) ?? this.learn(service)).values()];
    const answering = all.filter((connection) => connection.answering);
    const staying = answering.filter((connection) => !this.unlisted.has(connection));
    const candidates = staying.length > 0 ? staying : answering.length > 0 ? answering : all;
    return candidates[Math.floor(performance.now()) % candidates.length];
  }

  // A replica that has left the registry waits for its callers to hang up before it stops. But every
  // row looks old just after Postgres has been unavailable, so a connection that works is kept
  // until a listed replica can take over.
  private learn(service: string): Map<string, RpcConnection> {
    const known = this.connections.get(service) ?? new Map<string, RpcConnection>();
    const listed = new Set<string>();
    for (const { service: name, url, rpcPort } of this.membership.replicas) {
      if (name !== service || rpcPort === null) continue;
      const host = new URL(url).hostname.replace(/^\[|\]$/g, '');
      const address = `${host}:${rpcPort}`;
      listed.add(address);
      if (known.has(address)) continue;
      known.set(address, new RpcConnection({ host, port: rpcPort }, this.config.env.SERVICE_TOKEN));
    }
    const canMove = [...listed].some((address) => known.get(address)!.answering);
    for (const [address, connection] of known) {
      if (listed.has(address)) {
        this.unlisted.delete(connection);
        continue;
      }
      this.unlisted.add(connection);
      if (connection.load > 0 || (connection.answering && !canMove)) continue;
      connection.close();
      known.delete(address);
    }
    if (known.size > 0) this.connections.set(service, known);
    else this.connections.delete(service);
    return known;
  }

  private watch(): void {
    for (const service of this.connections.keys()) {
      for (const connection of this.learn(service).values()) connection.watch();
    }
  }
}
