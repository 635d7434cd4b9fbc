import { eventInput, refuse } from '@doorbuster/contracts';
import { describeIssues } from '@doorbuster/formatting';
import { RefusalException, ValidationException } from '@doorbuster/service-kit';
import {
  createParamDecorator,
  Injectable,
  type CanActivate,
  type ExecutionContext,
  type MessageEvent,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Observable } from 'rxjs';
import { EventsService } from './events.service.js';

type RequestWithEvents = FastifyRequest & { events: Observable<MessageEvent> };

export const OpenedStream = createParamDecorator(
  (_, context) => context.switchToHttp().getRequest<RequestWithEvents>().events,
);

const NOTHING_TO_SEND = refuse('signed-out', 'Sign in, or name a product to watch');

/**
 * Opens the stream for `@OpenedStream()`. The handler cannot do this: if the route has any
 * interceptor, Nest sends status 200 without waiting for the handler, and a refusal comes too late.
 */
@Injectable()
export class OpenStreamGuard implements CanActivate {
  constructor(private readonly events: EventsService) {}

  async canActivate(context: ExecutionContext): Promise<true> {
    const [request, reply] = context.getArgs<[RequestWithEvents, FastifyReply]>();
    const header = request.headers['last-event-id'];
    const input = eventInput.safeParse({ ...(request.query as object), 'Last-Event-ID': header });
    if (input.error) throw new ValidationException(describeIssues(input.error.issues));
    const { products, include, withOrders } = input.data;
    const hasTopics = products.length > 0 || include.includes('boards');
    if (!hasTopics && !withOrders) throw new ValidationException('Name a product to watch');
    if (!hasTopics && !request.caller!.session) throw new RefusalException(NOTHING_TO_SEND);

    request.events = await this.events.open(input.data, reply);
    // Only the opening of a stream counts in load shedding.
    request.permit?.release();
    return true;
  }
}
