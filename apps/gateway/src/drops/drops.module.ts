import { WaitingRoomModule } from '@doorbuster/nest-redis';
import { STATE_MEMORY_SHARES } from '@doorbuster/platform/keys';
import { Module } from '@nestjs/common';
import { AdminDropsController } from './admin-drops.controller.js';
import { DropsService } from './drops.service.js';
import { QueueController } from './queue.controller.js';

@Module({
  // It lists no rooms, because checkout does the admitting.
  imports: [WaitingRoomModule.forRoot({ maxMemoryShare: STATE_MEMORY_SHARES.waitingRooms })],
  controllers: [AdminDropsController, QueueController],
  providers: [DropsService],
  exports: [DropsService],
})
export class DropsModule {}
