import { WaitingRooms } from '@doorbuster/redis-patterns';
import { Global, Module } from '@nestjs/common';
import { RedisConnection } from '../connection/redis-connection.js';
import { AdmissionRounds } from './admission-rounds.js';
import {
  ConfigurableModuleClass,
  WAITING_ROOM_OPTIONS,
  type WaitingRoomModuleOptions,
} from './waiting-room-options.js';

/** Provides `WaitingRooms` to every module, and admits from the rooms that its options list. */
@Global()
@Module({
  providers: [
    AdmissionRounds,
    {
      provide: WaitingRooms,
      inject: [RedisConnection, WAITING_ROOM_OPTIONS],
      useFactory: (redis: RedisConnection, options: WaitingRoomModuleOptions) =>
        new WaitingRooms(redis.client, options),
    },
  ],
  exports: [WaitingRooms, AdmissionRounds, WAITING_ROOM_OPTIONS],
})
export class WaitingRoomModule extends ConfigurableModuleClass {}
