import type {
  AdmissionRules,
  Member,
  Room,
  RoomProgress,
  WaitingRoomOptions,
} from '@doorbuster/redis-patterns';
import { ConfigurableModuleBuilder } from '@nestjs/common';

export type RoomWithRules = Room & AdmissionRules;

export interface WaitingRoomModuleOptions extends WaitingRoomOptions {
  /** The rooms from which this process admits. A function is called four times per second. */
  rooms?: RoomWithRules[] | (() => RoomWithRules[] | Promise<RoomWithRules[]>);
  /** For `WaitingRoomGuard`: who sent this request of Express or Fastify, such as a user's id. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- as in Nest's own getRequest()
  memberOf?: (request: any) => Member | null | undefined;
  /** Gets a room's figures after each round of admissions. Share them with everyone who waits. */
  onProgress?: (name: string, progress: RoomProgress) => void;
}

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN: WAITING_ROOM_OPTIONS } =
  new ConfigurableModuleBuilder<WaitingRoomModuleOptions>({ moduleName: 'WaitingRoom' })
    .setClassMethodName('forRoot')
    .build();
