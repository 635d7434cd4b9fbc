import { WaitingRoomModule } from '@doorbuster/nest-redis';
import { Module } from '@nestjs/common';
import { InventoryModule } from '../inventory/inventory.module.js';
import { BacklogModule } from '../orders/backlog.module.js';
import { Admissions } from './admissions.js';
import { DropDirectory } from './drop-directory.js';
import { DropRooms } from './drop-rooms.js';
import { DropsController } from './drops.controller.js';
import { DropsService } from './drops.service.js';
import { LineCleaner } from './line-cleaner.js';

/** Apart from `DropsModule`, because `WaitingRoomModule` needs it for its options. */
@Module({
  imports: [BacklogModule],
  providers: [DropDirectory, DropRooms],
  exports: [DropDirectory, DropRooms],
})
class DropDirectoryModule {}

@Module({
  imports: [
    DropDirectoryModule,
    InventoryModule,
    WaitingRoomModule.forRootAsync({
      imports: [DropDirectoryModule],
      inject: [DropRooms],
      useFactory: (options: DropRooms) => options,
    }),
  ],
  controllers: [DropsController],
  providers: [Admissions, DropsService, LineCleaner],
  exports: [Admissions, DropDirectoryModule],
})
export class DropsModule {}
