/**
 * What crosses the Nest TCP transport. One Nest message carries all the calls of a method that were
 * made in one turn of the event loop, and its response is a stream of the answers as they finish.
 * So a busy service pays for framing once a batch, a lone call waits for nothing, and a slow call
 * holds up no other.
 */
import type { Socket } from 'node:net';
import { rpc } from '@doorbuster/contracts';
import { JsonSocket } from '@nestjs/microservices';
import type { SpanKind } from '@opentelemetry/api';
import { z } from 'zod';
import type { Step } from '../tracing/spans.js';

export const MAX_CALLS_A_BATCH = 64;

export interface Batch {
  token: string;
  calls: [input: unknown, leftMs: number, traceparent?: string][];
}

/** How both ends of a call show in a trace. */
export function rpcStep(pattern: string, kind: SpanKind): Step {
  return { name: pattern, kind, attributes: { 'rpc.method': pattern } };
}

export type Failure = { message: string; bug: boolean };
export type Answer = [index: number, reply: unknown, failure?: Failure];

/** Every service that has an RPC port answers this. */
export const ping = rpc('any.ping', z.null()).returns<null>();

export class RpcSocket extends JsonSocket {
  constructor(socket: Socket) {
    // Room for a batch of the largest bodies: a message over the limit closes the connection.
    super(socket, { maxBufferSize: 128 * 1024 * 1024, pauseOnBackpressure: false });
    // Nest leaves Nagle's algorithm on, which holds a small message back for up to 40 ms.
    socket.setNoDelay(true);
  }
}
