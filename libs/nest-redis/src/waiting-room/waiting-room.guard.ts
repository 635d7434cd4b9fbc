import { retryAfterMs, WaitingRooms } from '@doorbuster/redis-patterns';
import {
  applyDecorators,
  HttpException,
  HttpStatus,
  Inject,
  Injectable,
  NotFoundException,
  ServiceUnavailableException,
  SetMetadata,
  UnauthorizedException,
  UseGuards,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { RedisConnection } from '../connection/redis-connection.js';
import { AdmissionRounds } from './admission-rounds.js';
import { WAITING_ROOM_OPTIONS, type WaitingRoomModuleOptions } from './waiting-room-options.js';

const ROOM = 'doorbuster:waiting-room';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- as in Nest's own getRequest()
type RoomName = string | ((request: any) => string);

interface Response {
  header(name: string, value: string): unknown;
}

/** Puts callers in line, and answers 429 with their place until they are admitted. */
@Injectable()
export class WaitingRoomGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly waitingRooms: WaitingRooms,
    private readonly rounds: AdmissionRounds,
    private readonly redis: RedisConnection,
    @Inject(WAITING_ROOM_OPTIONS) private readonly options: WaitingRoomModuleOptions,
  ) {
    if (!options.memberOf || !options.rooms)
      throw new TypeError('@WaitingRoom needs the options memberOf and rooms of WaitingRoomModule');
  }

  async canActivate(context: ExecutionContext): Promise<true> {
    const targets = [context.getHandler(), context.getClass()];
    const named = this.reflector.getAllAndOverride<RoomName | undefined>(ROOM, targets);
    if (!named) return true;
    const http = context.switchToHttp();
    const [request, response] = [http.getRequest<unknown>(), http.getResponse<Response>()];
    const member = this.options.memberOf!(request);
    if (!member && member !== 0) throw new UnauthorizedException('Sign in first');

    if (!this.rounds.rooms) throw unavailable(response, 'The waiting room is starting');
    const room = this.rounds.rooms.get(typeof named === 'string' ? named : named(request));
    if (!room) throw new NotFoundException('There is no such waiting room');
    const place = await this.waitingRooms.join(room, member).catch((cause: unknown) => {
      this.redis.reportError('A place in a waiting room could not be checked', cause);
      throw unavailable(response, 'Your place could not be checked');
    });
    if (place.state === 'admitted') return true;
    if (place.state === 'full') throw unavailable(response, 'The waiting room is full');

    response.header('retry-after', String(Math.ceil(retryAfterMs(place, room.perSecond) / 1000)));
    const statusCode = HttpStatus.TOO_MANY_REQUESTS;
    throw new HttpException({ statusCode, message: 'You are in line', ...place }, statusCode);
  }
}

/** Only members that this room has admitted reach the route. */
export const WaitingRoom = (name: RoomName): MethodDecorator & ClassDecorator =>
  applyDecorators(SetMetadata(ROOM, name), UseGuards(WaitingRoomGuard));

function unavailable(response: Response, message: string): ServiceUnavailableException {
  response.header('retry-after', '1');
  return new ServiceUnavailableException(message);
}
