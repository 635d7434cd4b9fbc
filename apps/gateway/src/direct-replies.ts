/**
 * Writes replies straight to Node's HTTP server, for the two that a crowd gets by the thousand: a
 * product, and the refusal of an overloaded shop.
 *
 * The replies of one turn of the event loop leave together, at its end. A write costs about half
 * as much when the one before it has already woken the reader, be that a proxy or a load test.
 */
import type { Server, ServerResponse } from 'node:http';
import type { WholeReply } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';

@Injectable()
export class DirectReplies {
  private readonly unsent: [response: ServerResponse, body: WholeReply['body']][] = [];

  constructor(private readonly host: HttpAdapterHost) {}

  send(response: ServerResponse, { status, headers, body }: WholeReply): void {
    headers['content-length'] = Buffer.byteLength(body);
    // A connection that was kept alive would hold a shutdown up.
    if (!(this.host.httpAdapter.getHttpServer() as Server).listening) headers.connection = 'close';
    response.writeHead(status, headers);
    if (this.unsent.push([response, body]) === 1) setImmediate(() => this.flush());
  }

  private flush(): void {
    for (const [response, body] of this.unsent.splice(0)) response.end(body);
  }
}
