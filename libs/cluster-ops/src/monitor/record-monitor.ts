/**
 * Records a node's MONITOR output for a short time.
 *
 * MONITOR slows a busy node, which must format every command, and which buffers what its listener
 * has not read yet. So this uses a plain socket and parses nothing until it has disconnected, and
 * it stops at the first of three bounds: time, commands and bytes.
 */
import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { Command } from 'ioredis';
import type { ClusterAdmin } from '../cluster/cluster-admin.js';
import type { Address } from '../cluster/topology.js';

export const NEWLINE = 0x0a;
const REFUSAL = /^-(.*)\r\n/m;

export interface SampleOptions {
  durationMs?: number;
  /** For each node. */
  maxCommands?: number;
  /** For each node. MONITOR repeats every value that is written. */
  maxBytes?: number;
  signal?: AbortSignal;
}

export interface Recording {
  /** Lines that end with CRLF. The last one may be incomplete. */
  output: Buffer;
  seconds: number;
  endedBy: 'time' | 'commands' | 'bytes';
}

export function recordMonitor(
  admin: ClusterAdmin,
  { host, port }: Address,
  { durationMs = 2000, maxCommands = 20_000, maxBytes = 32e6, signal }: SampleOptions,
): Promise<Recording> {
  const { username, password, timeoutMs } = admin;
  const needsAuth = password !== '' || username !== 'default';
  const requests = [new Command('monitor')];
  if (needsAuth) requests.unshift(new Command('auth', [username, password]));
  const tls = admin.tlsFor(host);
  const socket = tls ? connectTls({ host, port, ...tls }) : connect({ host, port });
  for (const request of requests) socket.write(request.toWritable(socket));

  const chunks: Buffer[] = [];
  let [lines, bytes] = [-requests.length, 0];
  let startedAt: number | undefined;
  let timer: NodeJS.Timeout;
  let onAbort: () => void;

  return new Promise<Recording>((resolve, reject) => {
    const finish = (endedBy: Recording['endedBy']): void => {
      socket.destroy();
      const seconds = (performance.now() - startedAt!) / 1000;
      resolve({ output: Buffer.concat(chunks), seconds, endedBy });
    };
    timer = setTimeout(() => reject(new Error(`no reply within ${timeoutMs} ms`)), timeoutMs);
    onAbort = () => reject(signal!.reason as Error);
    signal?.throwIfAborted();
    signal?.addEventListener('abort', onAbort);

    socket.on('error', reject).on('end', () => reject(new Error('it closed the connection')));
    socket.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      for (let at = -1; (at = chunk.indexOf(NEWLINE, at + 1)) >= 0;) lines++;
      if (startedAt === undefined) {
        const refusal = REFUSAL.exec(Buffer.concat(chunks).toString('latin1'));
        if (refusal) return reject(new Error(refusal[1]));
        if (lines < 0) return;
        startedAt = performance.now();
        clearTimeout(timer);
        // On a busy machine, lines may be waiting when the timer fires. They are read first.
        timer = setTimeout(() => setImmediate(finish, 'time'), durationMs);
      } else if (lines >= maxCommands) finish('commands');
      else if (bytes >= maxBytes) finish('bytes');
    });
  }).finally(() => {
    socket.destroy();
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
  });
}
