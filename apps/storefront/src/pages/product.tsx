import type { Product, ProductPageData } from '@doorbuster/contracts';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { withQuery } from '../api/with-query';
import { useProductPage } from '../api/pages';
import { useProduct } from '../api/products';
import { add, lineOf } from '../cart/edits';
import { useCart, useCartEdit } from '../cart/use-cart';
import { DropPanel } from '../drop/drop-panel';
import { money } from '../format';
import { useStock } from '../live/facts';
import { drops, useLive } from '../live/live';
import { Figures, LiveOffer } from '../parts/live-facts';
import { ProductResults } from '../parts/product-results';
import { parseQuantity, Quantity } from '../parts/quantity';
import { LoadingOrError, Failure, Loading, Title } from '../parts/states';
import { Picture } from '../pictures/picture';
import { NotFound } from './not-found';
import './product.css';

export function ProductPage({ id }: { id: string }): ReactNode {
  const view = useProductPage(id);
  if (view.data) return <Details {...view.data} />;
  if (view.error && [400, 404].includes(view.error.problem.status)) return <NotFound />;
  return (
    <LoadingOrError query={view}>
      <div className="product">
        <Picture />
        <Loading />
      </div>
    </LoadingOrError>
  );
}

function Details({ product: viewed, related, drop }: ProductPageData): ReactNode {
  const product = useProduct(viewed.id, { isLoaded: true }).data ?? viewed;
  const { id, name, category, description } = product;
  return (
    <>
      <article className="product">
        <Picture product={product} />
        <div className="stack">
          <Link href={withQuery('/products', { category })} className="eyebrow">
            {category}
          </Link>
          <h1 dir="auto">{name}</h1>
          <LiveOffer product={product} />
          <p className="muted" dir="auto">
            {description}
          </p>
          <WayToBuy product={product} rules={drop} />
          <Figures id={id} />
        </div>
      </article>
      <section className="stack">
        <h2>More in this category</h2>
        <ProductResults filter={{ category }} firstPage={related} />
      </section>
    </>
  );
}

/** Only a page that came with a drop asks the stream for it. The drop may be deleted later. */
function WayToBuy({
  product,
  rules,
}: {
  product: Product;
  rules: ProductPageData['drop'];
}): ReactNode {
  useLive('drop', rules && true);
  const drop = drops.use()[product.id];
  if (rules && drop !== null)
    return <DropPanel product={product} rules={drop ?? rules} drop={drop} />;
  return (
    <>
      <Title>{product.name}</Title>
      <AddToCart product={product} />
    </>
  );
}

function AddToCart({ product: { id: productId, priceCents } }: { product: Product }): ReactNode {
  const [typed, setTyped] = useState('1');
  const quantity = parseQuantity(typed, 1);
  const isSoldOut = useStock(productId).data?.available === 0;
  const edit = useCartEdit();
  const line = lineOf(useCart().data?.items ?? [], productId);

  return (
    <>
      <div className="buy">
        <Quantity typed={typed} min={1} onType={setTyped} />
        <button
          className="button primary"
          disabled={isSoldOut || !quantity || edit.isPending}
          onClick={() => quantity && edit.mutate(add([{ productId, quantity, priceCents }]))}
        >
          {isSoldOut ? 'Sold out' : 'Add to cart'}
        </button>
      </div>
      <Failure error={edit.error} />
      {edit.isSuccess && line && (
        <p className="notice" data-tone="good" role="status">
          It is in your cart.{' '}
          {line.priceCents !== priceCents &&
            `Your cart has the earlier price, ${money(line.priceCents)}. Checkout will ask you to accept the new one. `}
          <Link href="/cart">Go to checkout</Link>
        </p>
      )}
    </>
  );
}
