/**
 * One request per page of the storefront (a backend for frontend). A request costs more than its
 * bytes, so each reply joins all the parts that the page needs. The parts are cached as JSON text,
 * each with its own freshness. What changes all the time comes by the event stream instead.
 */
import {
  browsePageData,
  browseQuery,
  homePageData,
  productIdParams,
  productPageData,
} from '@doorbuster/contracts';
import type { BrowseQuery, Product, ProductIdParams } from '@doorbuster/contracts';
import { Deadline, Log, withEtag } from '@doorbuster/service-kit';
import { Controller, Get, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Public } from '../auth/access.decorators.js';
import { ApiEndpoint, ReturnsJsonText } from '../docs/endpoint.decorator.js';
import { DropsService } from '../drops/drops.service.js';
import { Cost } from '../load-shedding/cost.decorator.js';
import { ProductLists } from '../products/product-lists.js';
import { ProductReader } from '../products/product-reader.js';
import { ProductViewer } from '../products/product-viewer.js';
import { BoardsService } from '../rankings/boards.service.js';
import { deadlineOf } from '../request.js';

const SHORT_LIST = 12;
const LONG_LIST = 24;
const OPTIONAL_PART_TIMEOUT_MS = 500;

@Controller('api/pages')
@Public()
export class PagesController {
  constructor(
    private readonly viewer: ProductViewer,
    private readonly lists: ProductLists,
    private readonly boards: BoardsService,
    private readonly drops: DropsService,
    private readonly log: Log,
  ) {}

  @Get('products/:id')
  @Cost(ProductReader)
  @ReturnsJsonText()
  @ApiEndpoint(200, "All that a product's page shows. It counts as a view", productPageData)
  async product(
    @Param({ schema: productIdParams }) { id }: ProductIdParams,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const deadline = deadlineOf(reply.request);
    const product = await this.viewer.view(id, reply);
    const { category } = JSON.parse(product) as Product;
    const [related, categories] = await Promise.all([
      this.optional(this.lists.cards({ category }, SHORT_LIST, deadline)),
      this.optional(this.lists.categories(deadline)),
    ]);
    return withEtag(
      reply,
      `{"product":${product},${this.dropOf(id)}"related":${related},"categories":${categories}}`,
    );
  }

  @Get('home')
  @ReturnsJsonText()
  @ApiEndpoint(200, 'All that the home page shows', homePageData)
  async home(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const deadline = deadlineOf(reply.request);
    const [boards, products, categories] = await Promise.all([
      this.optional(this.boards.read(deadline)),
      this.optional(this.lists.cards({}, SHORT_LIST, deadline)),
      this.optional(this.lists.categories(deadline)),
    ]);
    return withEtag(
      reply,
      `{"boards":${boards},"products":${products},"categories":${categories}}`,
    );
  }

  @Get('browse')
  @ReturnsJsonText()
  @ApiEndpoint(200, 'All that a category or search page shows', browsePageData)
  async browse(
    @Query({ schema: browseQuery }) query: BrowseQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const deadline = deadlineOf(reply.request);
    const [products, categories] = await Promise.all([
      this.lists.cards(query, LONG_LIST, deadline),
      this.optional(this.lists.categories(deadline)),
    ]);
    return withEtag(reply, `{"products":${products},"categories":${categories}}`);
  }

  /** A member of a JSON object, or nothing. The drop's figures come by the event stream. */
  private dropOf(productId: number): string {
    const drop = this.drops.lastKnown(productId);
    return drop ? `"drop":${JSON.stringify(drop, ['opensAt', 'perAccountLimit'])},` : '';
  }

  /** Graceful degradation: a part that fails or is slow becomes null, and the page is still served. */
  private optional(part: string | Promise<string>): string | Promise<string> {
    if (typeof part === 'string') return part;
    return new Deadline(OPTIONAL_PART_TIMEOUT_MS).withTimeout('A part', part).catch((error) => {
      this.log.warn('A page was served without one of its parts', error);
      return 'null';
    });
  }
}
