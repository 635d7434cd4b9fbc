import { Module } from '@nestjs/common';
import { DropsModule } from '../drops/drops.module.js';
import { ProductsModule } from '../products/products.module.js';
import { RankingsModule } from '../rankings/rankings.module.js';
import { PagesController } from './pages.controller.js';

@Module({ imports: [DropsModule, ProductsModule, RankingsModule], controllers: [PagesController] })
export class PagesModule {}
