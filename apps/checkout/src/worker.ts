import { consumeStreams, startService, StateRedisModule } from '@doorbuster/service-kit';
import { Module } from '@nestjs/common';
import { BlockedStock } from './blocked-stock.js';
import { Books } from './books.js';
import { prepareSchema } from './prepare-schema.js';
import { Fulfilment } from './settling/fulfilment.js';
import { Settlement } from './settling/settlement.js';
import { Sweeper } from './settling/sweeper.js';
import { WorkerController } from './settling/worker.controller.js';

@Module({
  imports: [StateRedisModule],
  controllers: [WorkerController],
  providers: [BlockedStock, Books, Fulfilment, Settlement, Sweeper],
})
class WorkerModule {}

await startService({
  name: 'checkout-worker',
  module: WorkerModule,
  prepareSchema,
  configure: consumeStreams,
});
