import { Module } from '@nestjs/common';
import { ControlRig } from './control-rig.js';
import { FailuresService } from './failures.service.js';

/** Provides the connections to the shop that is being observed and tested. */
@Module({
  providers: [ControlRig, FailuresService],
  exports: [ControlRig, FailuresService],
})
export class RigModule {}
