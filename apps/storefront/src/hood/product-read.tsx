import type { KeyPlace } from '@doorbuster/contracts';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { refetchQuery } from '../api/client';
import { get } from '../api/http';
import { productPagePath } from '../api/pages';
import { count } from '../format';
import { sourceOf, TIERS } from './patterns';
import { duration, trace } from './trace';

const LAST_SLOT = 16_383;

/** The path of this page's own read: which tier had the product, and where its key lives. */
export function ProductRead({ id }: { id: string }): ReactNode {
  const read = trace.use().find(({ path }) => path === productPagePath(id));
  if (read?.status !== 200 || !read.servedFrom) return null;
  const { tier, pattern, description } = sourceOf(read.servedFrom);
  const reached = Object.keys(TIERS).indexOf(tier);

  return (
    <section aria-label="This product">
      <p className="verdict" role="status">
        From <b>{tier}</b> in <b>{duration(read.tookMs)}</b>
      </p>
      <ol className="tiers">
        {Object.entries(TIERS).map(([name, where], index) => (
          <li key={name} aria-current={index === reached}>
            <b>{name}</b> <span className="muted">{where}</span>
            <i>
              {index < reached ? 'did not answer' : index === reached ? 'answered' : 'not needed'}
            </i>
          </li>
        ))}
      </ol>
      <p>
        <b>{pattern}.</b> <span className="muted">{description}</span>
      </p>
      {['redis', 'postgres'].includes(read.servedFrom) && (
        <p className="muted">
          The near cache keeps only hot products. To see it answer, keep <code>nearCache</code> on,
          and send a crowd to this product from the control room. By default, 20 reads per second
          make a product hot.
        </p>
      )}
      <Place id={id} />
      <button
        className="button"
        onClick={() => void refetchQuery(['view', id]).then(() => refetchQuery(['place', id]))}
      >
        Read it again
      </button>
    </section>
  );
}

function Place({ id }: { id: string }): ReactNode {
  const { data: place } = useQuery({
    queryKey: ['place', id],
    queryFn: () => get<KeyPlace>(`/api/products/${id}/place`),
  });
  if (!place) return null;
  return (
    <div className="place">
      <dl>
        {Object.entries({ Key: place.key, Slot: place.slot, Node: place.node }).map(
          ([name, value]) => (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd>
                <code>{value ?? 'none'}</code>
              </dd>
            </div>
          ),
        )}
      </dl>
      <div className="slots muted" aria-hidden>
        0
        <span>
          <i style={{ left: `${(100 * place.slot) / LAST_SLOT}%` }} />
        </span>
        {count(LAST_SLOT)}
      </div>
    </div>
  );
}
