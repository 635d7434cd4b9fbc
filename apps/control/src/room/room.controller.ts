import { ROOM_PATH, roomAction } from '@doorbuster/contracts';
import type { ActionOutcome, RoomAction, Snapshot } from '@doorbuster/contracts';
import { AdminTokenGuard } from '@doorbuster/service-kit';
import {
  Body,
  Controller,
  Get,
  Header,
  HttpCode,
  Post,
  UseGuards,
  UseInterceptors,
} from '@nestjs/common';
import { HideAddresses } from '../hide-addresses.interceptor.js';
import { Actions } from './actions/actions.js';
import { LiveView } from './live/live-view.js';

@Controller(ROOM_PATH)
@UseInterceptors(HideAddresses)
export class RoomController {
  constructor(
    private readonly view: LiveView,
    private readonly actions: Actions,
  ) {}

  /** Waits for the next snapshot, so a watcher just asks again and again. */
  @Get('next')
  @Header('cache-control', 'no-store')
  next(): Promise<Snapshot> {
    return this.view.next();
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
