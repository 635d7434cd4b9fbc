import { servePage, startService } from '@doorbuster/service-kit';
import { Module } from '@nestjs/common';
import { ControlRig } from './control-rig.js';
import { guardHostNames } from './host-guard.js';
import { HotKeysController } from './hot-keys.controller.js';
import { LabRunner } from './labs/lab-runner.js';
import { LabsController } from './labs/labs.controller.js';
import { RunsController } from './labs/runs.controller.js';
import { SavedRuns } from './labs/saved-runs.js';
import { RedisMetrics } from './metrics/redis-metrics.js';
import { ScrapeTargetsController } from './metrics/scrape-targets.controller.js';
import { Actions } from './room/actions/actions.js';
import { Crowd } from './room/actions/crowd.js';
import { Faults } from './room/actions/faults.js';
import { ShardCap } from './room/actions/shard-cap.js';
import { SlotMoves } from './room/actions/slot-moves.js';
import { LiveView } from './room/live/live-view.js';
import { Marks } from './room/marks.js';
import { RoomController } from './room/room.controller.js';

@Module({
  controllers: [
    HotKeysController,
    LabsController,
    RunsController,
    RoomController,
    ScrapeTargetsController,
  ],
  providers: [
    ControlRig,
    LabRunner,
    SavedRuns,
    LiveView,
    Marks,
    Actions,
    Crowd,
    Faults,
    ShardCap,
    SlotMoves,
    RedisMetrics,
  ],
})
class ControlModule {}

await startService({
  name: 'control',
  module: ControlModule,
  isPublic: true,
  configure: (app) => {
    guardHostNames(app);
    servePage(app, new URL('../../control-room/dist', import.meta.url));
  },
});
