import { Module } from '@nestjs/common';
import { InventoryController } from './inventory.controller.js';
import { InventoryService } from './inventory.service.js';
import { PricingService } from './pricing.service.js';

@Module({
  controllers: [InventoryController],
  providers: [InventoryService, PricingService],
  exports: [InventoryService, PricingService],
})
export class InventoryModule {}
