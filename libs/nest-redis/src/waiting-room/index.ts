export { WaitingRooms, type Place, type Room, type RoomProgress } from '@doorbuster/redis-patterns';
export type { RoomWithRules, WaitingRoomModuleOptions } from './waiting-room-options.js';
export * from './waiting-room.guard.js';
export * from './waiting-room.module.js';
