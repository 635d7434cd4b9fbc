import { productList, productLookup, type ProductLookup } from '@doorbuster/contracts';
import { Controller, Get, Query, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Access } from '../admission/access.js';
import { From, type Caller } from '../admission/caller.js';
import { Replies } from '../openapi.js';
import { ProductReads } from './product-reads.js';

@Controller('api')
export class LookupsController {
  constructor(private readonly reads: ProductReads) {}

  // If these counted as views, a page that lists the trending products would keep them trending.
  @Get('lookup/products')
  @Access('public', { cost: costOfLookup })
  @Replies(200, 'Products by id, without counting views. Unknown ids are left out', productList)
  async products(
    @Query({ schema: productLookup }) { ids }: ProductLookup,
    @From() { deadline }: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const served = await this.reads.readAll(ids, deadline);
    const items = served.flatMap(({ value }) => value ?? []);
    reply.type('application/json; charset=utf-8').send(`{"items":[${items.join()}]}`);
  }
}

/** Ids are read in batches, so four cost about as much as one request. */
function costOfLookup({ query }: FastifyRequest): number {
  const { ids = '' } = query as { ids?: string | string[] };
  return Math.ceil(String(ids).split(',').length / 4);
}
