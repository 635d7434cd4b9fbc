import {
  drop,
  dropList,
  dropRules,
  productIdParams,
  type Drop,
  type DropList,
  type DropRules,
  type ProductIdParams,
} from '@doorbuster/contracts';
import { DropsClient } from '@doorbuster/platform';
import { Deadline, throwIfRefused } from '@doorbuster/service-kit';
import { Body, Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { Roles } from '../auth/access.decorators.js';
import { ApiEndpoint } from '../docs/endpoint.decorator.js';
import { RequestDeadline } from '../request.js';
import { DropsService } from './drops.service.js';

@Controller('api/admin')
@Roles('admin')
export class AdminDropsController {
  constructor(
    private readonly checkout: DropsClient,
    private readonly drops: DropsService,
  ) {}

  @Get('drops')
  @ApiEndpoint(200, 'All drops, by opening time', dropList)
  async list(@RequestDeadline() deadline: Deadline): Promise<DropList> {
    return { items: await deadline.withTimeout('Reading the drops', this.drops.refresh()) };
  }

  @Get('products/:id/drop')
  @ApiEndpoint(200, "A product's drop, with the figures of its line", drop)
  get(
    @Param({ schema: productIdParams }) { id }: ProductIdParams,
    @RequestDeadline() deadline: Deadline,
  ): Promise<Drop> {
    return this.drops.find(id, deadline, { fresh: true });
  }

  @Put('products/:id/drop')
  @ApiEndpoint(200, 'Set a drop up, or change its rules. A change keeps the line', drop)
  async set(
    @Param({ schema: productIdParams }) { id }: ProductIdParams,
    @Body({ schema: dropRules }) rules: DropRules,
    @RequestDeadline() deadline: Deadline,
  ): Promise<Drop> {
    throwIfRefused(await this.checkout.set({ ...rules, productId: id }, deadline));
    return this.drops.find(id, deadline, { fresh: true });
  }

  @Delete('products/:id/drop')
  @ApiEndpoint(204, 'End a drop. Its line is deleted, and anyone can buy the product')
  async remove(
    @Param({ schema: productIdParams }) { id }: ProductIdParams,
    @RequestDeadline() deadline: Deadline,
  ): Promise<void> {
    await this.checkout.remove(id, deadline);
    await deadline.withTimeout('Reading the drops', this.drops.refresh());
  }
}
