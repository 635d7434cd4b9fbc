import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { LabsModule } from '../labs/labs.module.js';
import { RigModule } from '../rig/rig.module.js';
import { ScenarioModule } from '../scenario/scenario.module.js';
import { ActionsService } from './actions/actions.service.js';
import { FaultsService } from './actions/faults.service.js';
import { SlotMovesService } from './actions/slot-moves.service.js';
import { SnapshotService } from './live/snapshot.service.js';
import { RoomController } from './room.controller.js';
import { PutBackService } from './undo/put-back.service.js';
import { UndoLog } from './undo/undo-log.js';

/** The API of the control room page: live snapshots, and the admin's actions. */
@Module({
  imports: [AccessModule, LabsModule, RigModule, ScenarioModule],
  controllers: [RoomController],
  providers: [
    ActionsService,
    FaultsService,
    PutBackService,
    SlotMovesService,
    SnapshotService,
    UndoLog,
  ],
})
export class RoomModule {}
