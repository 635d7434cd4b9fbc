import {
  catalogRpc,
  type CategoryList,
  type NewProduct,
  type Product,
  type ProductPage,
  type ProductQuery,
  type ProductTerms,
  type Refusal,
  type RpcInput,
} from '@doorbuster/contracts';
import type { Served } from '@doorbuster/redis-patterns';
import { Answers, Deadline } from '@doorbuster/service-kit';
import { Controller } from '@nestjs/common';
import { Categories } from './categories.js';
import { ProductCache } from './product-cache.js';
import { ProductEditor } from './product-editor.js';
import { ProductSearch } from './product-search.js';
import { ProductStore } from './product-store.js';

@Controller()
export class CatalogController {
  constructor(
    private readonly cache: ProductCache,
    private readonly search: ProductSearch,
    private readonly categoryList: Categories,
    private readonly store: ProductStore,
    private readonly editor: ProductEditor,
  ) {}

  @Answers(catalogRpc.get)
  get(id: number): Promise<Served> {
    return this.cache.get(id);
  }

  @Answers(catalogRpc.getMany)
  getMany(ids: number[]): Promise<Served[]> {
    return Promise.all(ids.map((id) => this.cache.get(id)));
  }

  @Answers(catalogRpc.list)
  list(query: ProductQuery, deadline: Deadline): Promise<ProductPage | Refusal> {
    return this.search.page(query, deadline);
  }

  @Answers(catalogRpc.categories)
  categories(): Promise<CategoryList> {
    return this.categoryList.list();
  }

  @Answers(catalogRpc.terms)
  terms(ids: number[]): Promise<ProductTerms[]> {
    return this.store.terms(ids);
  }

  @Answers(catalogRpc.create)
  create(product: NewProduct): Promise<Product> {
    return this.editor.create(product);
  }

  @Answers(catalogRpc.change)
  change({
    id,
    change,
  }: RpcInput<typeof catalogRpc.change>): Promise<Product | Refusal<'not-found'>> {
    return this.editor.change(id, change);
  }
}
