import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { withQuery } from '../api/http';
import { BOARD_SIZE, useBoard, useProduct, type BoardName } from '../api/products';
import { count } from '../format';
import { Figures, LiveOffer } from '../parts/live-facts';
import { ProductRow } from '../parts/product-row';
import { Awaiting, Title } from '../parts/states';
import { GOODS } from '../pictures/goods';
import { looksOfCategory } from '../pictures/looks';
import { Drawing, Picture } from '../pictures/picture';
import { Shelves } from './browse';
import './home.css';

/** The drop of a shop in which nothing is trending. */
const FIRST_DROP = 1;

export function Home(): ReactNode {
  return (
    <>
      <Title>The drop is on</Title>
      <Drop />
      <nav className="departments" aria-label="Departments">
        {Object.keys(GOODS).map((category) => (
          <Link key={category} href={withQuery('/products', { category })}>
            <Drawing looks={looksOfCategory(category)} category={category} />
            {category}
          </Link>
        ))}
      </nav>
      <div className="boards">
        <Board
          name="bestsellers"
          title="Bestsellers"
          vacant="Still free. One order takes this place."
        />
        <Board
          name="trending"
          title="Trending now"
          vacant="Still free. One look takes this place."
        />
      </div>
      <section className="stack">
        <h2>On the shelves</h2>
        <Shelves pageSize={12} />
      </section>
    </>
  );
}

function Drop(): ReactNode {
  const { data, isFetched } = useBoard('trending');
  return (
    <section className="drop">
      <h1>
        <small>The celebrity drop</small> Everybody wants this one.
      </h1>
      {isFetched ? (
        <Celebrity id={data?.items[0]?.productId ?? FIRST_DROP} hasFans={!!data?.items[0]} />
      ) : (
        <Wrapped>Unwrapping it…</Wrapped>
      )}
    </section>
  );
}

function Wrapped({ children }: { children: string }): ReactNode {
  return (
    <>
      <p className="drop-name">{children}</p>
      <Drawing looks={looksOfCategory('')} category="" />
    </>
  );
}

function Celebrity({ id, hasFans }: { id: number; hasFans: boolean }): ReactNode {
  const { data: product, isPending } = useProduct(id);
  if (isPending) return <Wrapped>Unwrapping it…</Wrapped>;
  if (!product) return <Wrapped>We cannot get at it just now. Come back in a moment.</Wrapped>;
  return (
    <>
      <div className="stack">
        <bdi className="drop-name">{product.name}</bdi>
        <LiveOffer product={product} />
        <div className="drop-action">
          <Link href={`/products/${id}`} className="button">
            Get yours
          </Link>
          {hasFans && <Figures id={id} />}
        </div>
      </div>
      <Picture product={product} />
    </>
  );
}

function Board(props: { name: BoardName; title: string; vacant: string }): ReactNode {
  const board = useBoard(props.name);
  const items = board.data?.items;
  const note = (score: number): string =>
    props.name === 'bestsellers' ? `${count(score)} sold` : `Heat ${count(Math.ceil(score))}`;

  return (
    <section className="panel stack">
      <h2>{props.title}</h2>
      {items ? (
        <ol className="rows board">
          {items.map(({ productId, score }) => (
            <ProductRow key={productId} productId={productId} note={note(score)} />
          ))}
          {Array.from({ length: BOARD_SIZE - items.length }, (_, index) => (
            <li key={index} className="row vacant muted" aria-hidden={index > 0}>
              <span className="picture" />
              {index === 0 && props.vacant}
            </li>
          ))}
        </ol>
      ) : (
        <Awaiting query={board} />
      )}
    </section>
  );
}
