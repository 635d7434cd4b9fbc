import type { Drop, MAX_STOCK, Product } from '@doorbuster/contracts';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import { useAccount } from '../api/account';
import { adminApi, explained, type AdminApi } from '../api/admin';
import { refetchQuery } from '../api/client';
import { cacheProduct, useProduct } from '../api/products';
import { HIGHEST_PRICE_CENTS } from '../cart/stored-lines';
import { count, money, parseCount, parseMoney } from '../format';
import { LiveOffer } from '../parts/live-facts';
import { LoadingOrError, Empty, Failure, Title } from '../parts/states';
import { Picture } from '../pictures/picture';
import { DropForm } from './admin-drop-form';
import { DropList, useDropList } from './admin-drop-list';
import './admin.css';

const HIGHEST_STOCK: typeof MAX_STOCK = 1_000_000_000_000;

export function AdminPage(): ReactNode {
  const account = useAccount().data;
  // Only in memory, so that it is gone with the tab.
  const [token, setToken] = useState('');
  const [params, setParams] = useSearchParams();
  const typedId = params.get('product') ?? '1';
  const id = parseCount(typedId);
  const admin = adminApi(token);
  const isAdmin = account?.role === 'admin';
  const drops = useDropList(admin, isAdmin || token !== '');

  return (
    <section className="stack column">
      <Title>Stockroom</Title>
      <h1>Stockroom</h1>
      <div className="panel admin-fields">
        <label>
          Product number
          <input
            inputMode="numeric"
            maxLength={9}
            value={typedId}
            onChange={({ target }) => setParams({ product: target.value }, { replace: true })}
          />
        </label>
        {isAdmin ? (
          <p className="notice">
            You are signed in as an admin: <bdi>{account.email}</bdi>
          </p>
        ) : (
          <label>
            Admin token
            <input
              type="password"
              autoComplete="off"
              value={token}
              onChange={({ target }) => setToken(target.value.trim())}
            />
            <small className="muted">
              From <code>./doorbuster status</code>. Or <Link href="/orders">sign in</Link> as an
              admin.
            </small>
          </label>
        )}
      </div>
      {id ? <Editor key={id} id={id} admin={admin} drops={drops.data} /> : <NoProduct />}
      <DropList query={drops} />
    </section>
  );
}

function Editor({ id, admin, drops }: { id: number; admin: AdminApi; drops?: Drop[] }): ReactNode {
  const query = useProduct(id);
  const product = query.data;
  if (product === undefined) return <LoadingOrError query={query} />;
  if (product === null) return <NoProduct />;

  const path = `/products/${id}`;
  return (
    <div className="panel stack">
      <div className="admin-product">
        <Picture product={product} />
        <div className="stack">
          <h2 dir="auto">
            <Link href={`/products/${id}`}>{product.name}</Link>
          </h2>
          <LiveOffer product={product} />
        </div>
      </div>
      <div className="admin-fields">
        <NumberForm
          name="price"
          example="19.99"
          parse={parseMoney}
          format={money}
          max={HIGHEST_PRICE_CENTS}
          save={(priceCents) =>
            admin.call<Product>('PATCH', path, { priceCents }).then(cacheProduct)
          }
        />
        <NumberForm
          name="stock"
          example="250"
          parse={parseCount}
          format={count}
          max={HIGHEST_STOCK}
          save={(available) =>
            admin
              .call('PUT', `${path}/stock`, { available })
              .then(() => Promise.all([refetchQuery(['stock']), refetchQuery(['drops'])]))
          }
        />
      </div>
      <DropForm
        productId={id}
        admin={admin}
        drop={drops?.find(({ productId }) => productId === id)}
      />
    </div>
  );
}

interface NumberFormProps {
  name: string;
  example: string;
  parse: (typed: string) => number | undefined;
  format: (value: number) => string;
  max: number;
  save: (value: number) => Promise<unknown>;
}

function NumberForm({ name, example, parse, format, max, save }: NumberFormProps): ReactNode {
  const [typed, setTyped] = useState('');
  const [inputError, setInputError] = useState<Error | null>(null);
  const saving = useMutation({ mutationFn: save });

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const value = parse(typed);
        setInputError(null);
        if (value === undefined) setInputError(new Error(`Write the ${name} like ${example}`));
        else if (value > max) setInputError(new Error(`The highest ${name} is ${format(max)}`));
        else saving.mutate(value);
      }}
    >
      <div className="admin-entry">
        <label>
          New {name}
          <input
            inputMode="decimal"
            placeholder={example}
            value={typed}
            onChange={({ target }) => {
              setTyped(target.value);
              saving.reset();
            }}
          />
        </label>
        <button className="button primary">Set {name}</button>
      </div>
      <Failure error={inputError ?? explained(saving.error)} />
      {saving.isSuccess && (
        <p className="notice" data-tone="good" role="status">
          The {name} is saved.
        </p>
      )}
    </form>
  );
}

function NoProduct(): ReactNode {
  return (
    <Empty title="No product has that number">
      <p className="muted">It is the number at the end of a product’s address.</p>
    </Empty>
  );
}
