import type { Board as Entries, Boards, Product } from '@doorbuster/contracts';
import { useEffect, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { useHomePage } from '../api/pages';
import { useProduct } from '../api/products';
import { withQuery } from '../api/with-query';
import { count } from '../format';
import { POLL_MS } from '../live/facts';
import { stream, useLive } from '../live/live';
import { Figures, LiveOffer } from '../parts/live-facts';
import { GridSkeleton } from '../parts/product-grid';
import { ProductResults } from '../parts/product-results';
import { Row } from '../parts/product-row';
import { Loading, LoadingOrError, Title } from '../parts/states';
import { GOODS } from '../pictures/goods';
import { appearanceOfCategory } from '../pictures/appearance';
import { Drawing, Picture } from '../pictures/picture';
import './home.css';

const BOARD_SIZE = 4;
/** Longer than the time between two `boards` events. */
const MIN_FEATURED_MS = 6000;

export function Home(): ReactNode {
  const page = useHomePage(!stream.use()?.boards && POLL_MS);
  // Not before the reply, which names the featured product. Then one stream carries both.
  useLive('boards', page.data && true);
  const boards = page.isPending ? undefined : (page.data?.boards ?? null);
  return (
    <>
      <Title>The drop is on</Title>
      <Drop boards={boards} />
      <nav className="departments" aria-label="Departments">
        {Object.keys(GOODS).map((category) => (
          <Link key={category} href={withQuery('/products', { category })}>
            <Drawing appearance={appearanceOfCategory(category)} category={category} />
            {category}
          </Link>
        ))}
      </nav>
      <div className="boards">
        <Board
          entries={boards && boards.bestsellers}
          noteOf={(score) => `${count(score)} sold`}
          title="Bestsellers"
          vacant="No product here yet. Order one to fill this place."
        />
        <Board
          entries={boards && boards.trending}
          noteOf={(score) => `Score ${count(score)}`}
          title="Trending now"
          vacant="No product here yet. View one to fill this place."
        />
      </div>
      <section className="stack">
        <h2>All products</h2>
        {page.data ? (
          <ProductResults filter={{}} firstPage={page.data.products} />
        ) : (
          <LoadingOrError query={page}>
            <GridSkeleton />
          </LoadingOrError>
        )}
      </section>
    </>
  );
}

/** Here and in `Board`, undefined means loading, and null means unavailable. */
function Drop({ boards }: { boards?: Boards | null }): ReactNode {
  return (
    <section className="drop">
      <h1>
        <small>The celebrity drop</small> Everybody wants this one.
      </h1>
      {boards?.featured ? (
        <Celebrity featured={boards.featured} isTrending={!!boards.trending?.length} />
      ) : boards === undefined ? (
        <Placeholder>Loading…</Placeholder>
      ) : (
        <Placeholder>This product cannot be loaded now. Try again in a moment.</Placeholder>
      )}
    </section>
  );
}

function Placeholder({ children }: { children: string }): ReactNode {
  return (
    <>
      <p className="drop-name">{children}</p>
      <Drawing appearance={appearanceOfCategory('')} category="" />
    </>
  );
}

/**
 * A new featured product needs a new stream, which may reach a gateway that still features the old
 * one. Without a minimum time, the page would reconnect in a loop until all gateways agree.
 */
function useSteady(featured: Product): Product {
  const [{ product, mayChange }, setShown] = useState({ product: featured, mayChange: false });
  if (mayChange && featured.id !== product.id) setShown({ product: featured, mayChange: false });
  useEffect(() => {
    const timer = setTimeout(() => setShown({ product, mayChange: true }), MIN_FEATURED_MS);
    return () => clearTimeout(timer);
  }, [product]);
  return product;
}

function Celebrity({
  featured,
  isTrending,
}: {
  featured: Product;
  isTrending: boolean;
}): ReactNode {
  const shown = useSteady(featured);
  const { id } = shown;
  const product = useProduct(id, { isLoaded: true }).data ?? shown;
  return (
    <>
      <div className="stack">
        <bdi className="drop-name">{product.name}</bdi>
        <LiveOffer product={product} />
        <div className="drop-action">
          <Link href={`/products/${id}`} className="button">
            Take a look
          </Link>
          {isTrending && <Figures id={id} />}
        </div>
      </div>
      <Picture product={product} />
    </>
  );
}

interface BoardProps {
  title: string;
  entries?: Entries | null;
  noteOf: (score: number) => string;
  vacant: string;
}

function Board({ title, entries: items, noteOf, vacant }: BoardProps): ReactNode {
  return (
    <section className="panel stack">
      <h2>{title}</h2>
      {items ? (
        <ol className="rows board">
          {items.map(({ product, score }) => (
            <Row key={product.id} productId={product.id} product={product} note={noteOf(score)} />
          ))}
          {Array.from({ length: BOARD_SIZE - items.length }, (_, index) => (
            <li key={index} className="row vacant muted" aria-hidden={index > 0}>
              <span className="picture" />
              {index === 0 && vacant}
            </li>
          ))}
        </ol>
      ) : items === null ? (
        <p className="muted" role="status">
          This list is not available right now. It will return by itself.
        </p>
      ) : (
        <Loading />
      )}
    </section>
  );
}
