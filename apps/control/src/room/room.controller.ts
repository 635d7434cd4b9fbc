import {
  ROOM_PATH,
  roomAction,
  type ActionOutcome,
  type RoomAction,
  type Snapshot,
} from '@doorbuster/contracts';
import {
  Body,
  Controller,
  Get,
  Header,
  HttpCode,
  Post,
  Req,
  UseGuards,
  UseInterceptors,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { AdminToken } from '../access/admin-token.js';
import { AdminTokenGuard } from '../access/admin-token.guard.js';
import { HideAddressesInterceptor } from '../access/hide-addresses.interceptor.js';
import { ActionsService } from './actions/actions.service.js';
import { SnapshotService } from './live/snapshot.service.js';

@Controller(ROOM_PATH)
@UseInterceptors(HideAddressesInterceptor)
export class RoomController {
  constructor(
    private readonly view: SnapshotService,
    private readonly actions: ActionsService,
    private readonly adminToken: AdminToken,
  ) {}

  /** Long polling: waits for the next snapshot. */
  @Get('next')
  @Header('cache-control', 'no-store')
  async next(@Req() request: FastifyRequest): Promise<Snapshot> {
    const snapshot = await this.view.next();
    if (!snapshot.endedLab || this.adminToken.isIn(request)) return snapshot;
    return { ...snapshot, endedLab: { ...snapshot.endedLab, cause: undefined } };
  }

  /** Lets the page check a token before it offers any action. */
  @Get('admin')
  @UseGuards(AdminTokenGuard)
  admin(): object {
    return { admin: true };
  }

  @Post('actions')
  @HttpCode(200)
  @UseGuards(AdminTokenGuard)
  act(@Body({ schema: roomAction }) action: RoomAction): Promise<ActionOutcome> {
    return this.actions.perform(action);
  }
}
