/** For what Node's parser gives up on. There is no request then, and no reply: only the socket. */
import { maxHeaderSize, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { refuse, type Refusal } from '@doorbuster/contracts';
import { problemReply } from './problem.filter.js';

/**
 * How long a client may take to send. Left alone, Node looks only every 30 s, and swaps the two
 * limits if that for the headers, 60 s by default, is the longer.
 */
export const TIMEOUTS = {
  headersTimeout: 10_000,
  requestTimeout: 30_000,
  connectionsCheckingInterval: 1000,
};

export function refuseConnection(error: NodeJS.ErrnoException, socket: Socket): void {
  // A browser opens connections in advance, and would take this for the reply to its next request.
  if (socket.writable && socket.bytesRead > 0) {
    const { status, headers, body } = problemReply(refusalOf(error));
    const all = { ...headers, 'content-length': Buffer.byteLength(body), connection: 'close' };
    const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}`);
    socket.write([`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...lines, '', body].join('\r\n'));
  }
  socket.destroy();
}

function refusalOf({ code, message }: NodeJS.ErrnoException): Refusal {
  if (code === 'HPE_HEADER_OVERFLOW') {
    return refuse('too-large', `The URL and the headers are over ${maxHeaderSize} bytes`);
  }
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT') {
    const [headers, all] = [TIMEOUTS.headersTimeout / 1000, TIMEOUTS.requestTimeout / 1000];
    return refuse('too-slow', `Send the headers within ${headers} s, and the body within ${all} s`);
  }
  return refuse('invalid-request', `The request could not be read: ${message}`);
}
