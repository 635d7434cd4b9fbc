import {
  dropParams,
  queuePlace,
  refuse,
  type Account,
  type Drop,
  type DropParams,
  type QueuePlace,
} from '@doorbuster/contracts';
import { WaitingRooms, type Place, type Room } from '@doorbuster/nest-redis';
import { retryAfterMs } from '@doorbuster/redis-patterns';
import { Deadline, RefusalException } from '@doorbuster/service-kit';
import { Controller, Get, Param, Post } from '@nestjs/common';
import { ApiEndpoint } from '../docs/endpoint.decorator.js';
import { dropRoom } from '../keys.js';
import { CurrentAccount, RequestDeadline } from '../request.js';
import { DropsService } from './drops.service.js';

const SOLD_OUT: QueuePlace = { state: 'sold-out' };
const FULL = refuse('unavailable', 'The waiting room is full', { retryAfterMs: 10_000 });
const NOT_IN_LINE = refuse('not-found', 'You have no place in this queue. Join it with POST');

/** The gateway asks Redis itself, so checkout meets only the shoppers who have been admitted. */
@Controller('api/drops/:productId/queue')
export class QueueController {
  constructor(
    private readonly drops: DropsService,
    private readonly rooms: WaitingRooms,
  ) {}

  @Post()
  @ApiEndpoint(200, 'Join the queue. You keep a place that you have', queuePlace)
  async join(
    @Param({ schema: dropParams }) { productId }: DropParams,
    @CurrentAccount() account: Account,
    @RequestDeadline() deadline: Deadline,
  ): Promise<QueuePlace> {
    const drop = await this.drops.find(productId, deadline);
    if (drop.state === 'sold-out') return SOLD_OUT;
    const place = await deadline.withTimeout('Joining', this.rooms.join(roomOf(drop), account.id));
    if (place.state === 'full') throw new RefusalException(FULL);
    return describe(place, drop);
  }

  @Get()
  @ApiEndpoint(200, 'Your place in the queue', queuePlace)
  async look(
    @Param({ schema: dropParams }) { productId }: DropParams,
    @CurrentAccount() account: Account,
    @RequestDeadline() deadline: Deadline,
  ): Promise<QueuePlace> {
    const drop = await this.drops.find(productId, deadline);
    if (drop.state === 'sold-out') return SOLD_OUT;
    const place = await deadline.withTimeout('Looking', this.rooms.look(roomOf(drop), account.id));
    if (!place) throw new RefusalException(NOT_IN_LINE);
    return describe(place, drop);
  }
}

const roomOf = ({ id, opensAt }: Drop): Room => ({
  name: dropRoom(id),
  opensAt: new Date(opensAt),
});

function describe(place: Place, { admitPerSecond }: Drop): QueuePlace {
  if (place.state !== 'waiting') return place;
  const known = 'opensInMs' in place ? { state: place.state } : place;
  return { ...known, retryAfterMs: retryAfterMs(place, admitPerSecond) };
}
