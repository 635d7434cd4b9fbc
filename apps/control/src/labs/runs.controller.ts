import { refuse, RUNS_PATH, type LabResult, type SavedRun } from '@doorbuster/contracts';
import { unlessRefused } from '@doorbuster/service-kit';
import { Controller, Get, Param, UseInterceptors } from '@nestjs/common';
import { HideAddresses } from '../hide-addresses.interceptor.js';
import { SavedRuns } from './saved-runs.js';

@Controller(RUNS_PATH)
@UseInterceptors(HideAddresses)
export class RunsController {
  constructor(private readonly saved: SavedRuns) {}

  @Get()
  list(): Promise<SavedRun[]> {
    return this.saved.list();
  }

  @Get(':id')
  async read(@Param('id') id: string): Promise<LabResult> {
    return unlessRefused(
      (await this.saved.read(id)) ?? refuse('not-found', 'There is no such run'),
    );
  }
}
