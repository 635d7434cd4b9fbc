import { refuse, type EventInput } from '@doorbuster/contracts';
import { LiveSettings, NotificationClient } from '@doorbuster/platform';
import { Log, RefusalException } from '@doorbuster/service-kit';
import { Injectable, type MessageEvent, type OnModuleDestroy } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Gauge, Registry } from 'prom-client';
import { EMPTY, type Observable } from 'rxjs';
import { deadlineOf } from '../request.js';
import { EventStream, RETRY_MS } from './event-stream.js';
import { Topics } from './topics.js';

/** Many proxies close a connection that is idle for a minute. */
const HEARTBEAT_EVERY_MS = 10_000;

/** A visitor has no inbox but gets an id too, so that a reconnection differs from a first visit. */
const VISITOR_START: MessageEvent = { id: '0-0' };

/** Opens event streams, and limits how many each client has open. */
@Injectable()
export class EventsService implements OnModuleDestroy {
  private readonly countByClient = new Map<string, number>();
  private readonly streams = new Set<EventStream>();
  private isStopping = false;
  private readonly heartbeats = setInterval(() => {
    for (const stream of this.streams) stream.send({ comment: 'heartbeat' });
  }, HEARTBEAT_EVERY_MS).unref();

  constructor(
    private readonly notification: NotificationClient,
    private readonly topics: Topics,
    private readonly settings: LiveSettings,
    private readonly log: Log,
    registry: Registry,
  ) {
    const gauge: Gauge = new Gauge({
      name: 'gateway_event_streams',
      help: 'Event streams that are open',
      collect: () => gauge.set(this.streams.size),
      registers: [registry],
    });
  }

  /** Rejects if the stream is refused. Its sources end with the reply, even if nobody subscribes. */
  async open(
    input: EventInput,
    { request, raw: response }: FastifyReply,
  ): Promise<Observable<MessageEvent>> {
    const { socket, caller } = request;
    // The client may have disconnected while its session was checked.
    if (socket.destroyed || this.isStopping) return EMPTY;
    const { streamLimit } = this.settings.current;
    if ((this.countByClient.get(caller!.clientId) ?? 0) >= streamLimit) {
      const detail = `The limit is ${streamLimit} open event streams for one client`;
      throw new RefusalException(refuse('rate-limited', detail, { retryAfterMs: RETRY_MS }));
    }

    const stream = new EventStream(response, this.log);
    this.streams.add(stream);
    this.count(caller!.clientId, 1);
    const onClose = (): void => {
      if (!this.streams.delete(stream)) return;
      this.count(caller!.clientId, -1);
      stream.end();
      socket.off('close', onClose);
      // Nest keeps the connection alive after a stream, which would delay the shutdown.
      if (this.isStopping) socket.destroySoon();
    };
    // A pipelined response that has not started does not emit `close`. Only its socket does.
    for (const emitter of [response, socket]) emitter.on('close', onClose);
    await this.subscribe(stream, input, request);
    return stream.events;
  }

  /** The HTTP server waits for its responses before it stops, and a stream never ends by itself. */
  onModuleDestroy(): void {
    this.isStopping = true;
    clearInterval(this.heartbeats);
    for (const stream of this.streams) stream.end();
  }

  /** Waits until the inbox and the products are ready, so that no later event is missed. */
  private async subscribe(
    stream: EventStream,
    { products, include, withOrders, lastEventId }: EventInput,
    request: FastifyRequest,
  ): Promise<void> {
    const deadline = deadlineOf(request);
    // A client that reconnects may have missed changes, so it always gets the current state.
    const withSnapshot = include.includes('snapshot') || lastEventId !== undefined;
    const ready = products.map((id) =>
      stream.followTopic(this.topics.product(id, deadline), { withSnapshot }),
    );
    const { session: own } = request.caller!;
    if (own && withOrders) {
      const session = { accountId: own.account.id, token: own.token };
      ready.push(stream.followInbox(this.notification.inbox({ session, lastEventId }, deadline)));
    } else {
      stream.send(VISITOR_START);
    }

    // These never fail, and the stream does not wait for them.
    const polled = include.includes('figures') ? products.map((id) => this.topics.figures(id)) : [];
    if (include.includes('boards')) polled.push(this.topics.boards());
    if (include.includes('drop')) {
      stream.send({ type: 'clock', data: { nowMs: Date.now() } });
      polled.push(...products.map((id) => this.topics.drop(id)));
    }
    for (const topic of polled) void stream.followTopic(topic, { withSnapshot: true });
    await Promise.all(ready);
  }

  private count(clientId: string, change: number): void {
    const count = (this.countByClient.get(clientId) ?? 0) + change;
    if (count > 0) this.countByClient.set(clientId, count);
    else this.countByClient.delete(clientId);
  }
}
