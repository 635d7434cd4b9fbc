import {
  catalogRpc,
  categoryList,
  newProduct,
  product,
  productChange,
  productIdParams,
  productPage,
  productQuery,
  type CategoryList,
  type NewProduct,
  type Product,
  type ProductChange,
  type ProductIdParams,
  type ProductPage,
  type ProductQuery,
} from '@doorbuster/contracts';
import { RpcClient, sendWhole, unlessRefused } from '@doorbuster/service-kit';
import { Body, Controller, Get, Param, Patch, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Access } from '../admission/access.js';
import { From, type Caller } from '../admission/caller.js';
import { Replies } from '../openapi.js';
import { ProductReads } from './product-reads.js';
import { ProductReplies } from './product-replies.js';

@Controller('api')
export class ProductsController {
  constructor(
    private readonly replies: ProductReplies,
    private readonly rpc: RpcClient,
  ) {}

  /** Most of these requests never get here: see express-lane.ts. */
  @Get('products/:id')
  @Access('public', { costFrom: ProductReads })
  @Replies(200, 'One product', product)
  async get(
    @Param({ schema: productIdParams }) { id }: ProductIdParams,
    @From() { client, deadline }: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    sendWhole(reply, await this.replies.for(id, client, deadline));
  }

  @Get('products')
  @Access('public')
  @Replies(200, 'List or search products', productPage)
  async list(
    @Query({ schema: productQuery }) query: ProductQuery,
    @From() { deadline }: Caller,
  ): Promise<ProductPage> {
    return unlessRefused(await this.rpc.call(catalogRpc.list, query, deadline));
  }

  @Get('categories')
  @Access('public')
  @Replies(200, 'The categories that have products', categoryList)
  categories(@From() { deadline }: Caller): Promise<CategoryList> {
    return this.rpc.call(catalogRpc.categories, null, deadline);
  }

  @Post('admin/products')
  @Access('admin')
  @Replies(201, 'Create a product, with no stock', product)
  create(
    @Body({ schema: newProduct }) body: NewProduct,
    @From() { deadline }: Caller,
  ): Promise<Product> {
    return this.rpc.call(catalogRpc.create, body, deadline);
  }

  @Patch('admin/products/:id')
  @Access('admin')
  @Replies(200, 'Change a product', product)
  async change(
    @Param({ schema: productIdParams }) { id }: ProductIdParams,
    @Body({ schema: productChange }) change: ProductChange,
    @From() { deadline }: Caller,
  ): Promise<Product> {
    return unlessRefused(await this.rpc.call(catalogRpc.change, { id, change }, deadline));
  }
}
