import { eventQuery } from '@doorbuster/contracts';
import { Controller, Sse, UseGuards, type MessageEvent } from '@nestjs/common';
import { ApiHeader, ApiProduces, ApiQuery, type ApiQueryOptions } from '@nestjs/swagger';
import type { Observable } from 'rxjs';
import { OptionalSession } from '../auth/access.decorators.js';
import { ApiEndpoint } from '../docs/endpoint.decorator.js';
import { Cost } from '../load-shedding/cost.decorator.js';
import { OpenedStream, OpenStreamGuard } from './open-stream.guard.js';

@Controller('api')
export class EventsController {
  // A client that falls this far behind is disconnected. It can resume from its last event.
  @Sse('events', { maxPendingDataLength: 64 * 1024 })
  // Less than a normal request, because thousands of streams open together after a restart.
  @Cost({ costOf: () => 0.25 })
  @OptionalSession()
  @UseGuards(OpenStreamGuard)
  @ApiProduces('text/event-stream')
  @ApiQuery({ standardSchema: eventQuery } as ApiQueryOptions)
  @ApiHeader({ name: 'last-event-id', required: false, description: 'Resume after this event' })
  @ApiEndpoint(
    200,
    'Server-sent events: order, resync, price, stock, figures, boards, drop and clock',
  )
  events(@OpenedStream() stream: Observable<MessageEvent>): Observable<MessageEvent> {
    return stream;
  }
}
