import { Module } from '@nestjs/common';
import { DropsModule } from '../drops/drops.module.js';
import { RankingsModule } from '../rankings/rankings.module.js';
import { EventsController } from './events.controller.js';
import { EventsService } from './events.service.js';
import { Topics } from './topics.js';

@Module({
  imports: [DropsModule, RankingsModule],
  controllers: [EventsController],
  providers: [EventsService, Topics],
})
export class EventsModule {}
