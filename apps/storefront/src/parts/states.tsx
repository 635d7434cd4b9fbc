/** What a page shows in place of its content: the empty, loading and error states. */
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { ApiError } from '../api/http';

export function Title({ children }: { children: string }): ReactNode {
  return <title>{`${children} · Doorbuster`}</title>;
}

export function Empty({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <svg viewBox="0 0 80 80" aria-hidden>
        <path className="frame" d="M18 72V32a22 22 0 0 1 44 0v40z" />
        <path className="door" d="M18 72V32c0-13 9-21 22-19v65z" />
        <path d="M4 72h14m22 0h36M34 46v5" />
      </svg>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="stack" role="status" aria-label="Loading">
      {Array.from({ length: 3 }, (_, index) => (
        <div key={index} className="skeleton row-skeleton" />
      ))}
    </div>
  );
}

interface PendingQuery {
  error: ApiError | null;
  refetch(): unknown;
}

/** For a query with no data: its error if it has one, or else the placeholder. */
export function LoadingOrError({
  query,
  children,
}: {
  query: PendingQuery;
  children?: ReactNode;
}): ReactNode {
  if (!query.error) return children ?? <Loading />;
  return (
    <div role="alert">
      <Empty
        title={
          query.error.isRetryable ? 'The shop is not available right now' : 'That did not work'
        }
      >
        <p className="muted">{query.error.message}.</p>
        <button className="button" onClick={() => query.refetch()}>
          Try again
        </button>
      </Empty>
    </div>
  );
}

export function Failure({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  const isSignedOut = error instanceof ApiError && error.problem.code === 'signed-out';
  return (
    <p className="notice" data-tone="bad" role="alert">
      {isSignedOut ? (
        <>
          Your session has ended. <Link href="/orders">Sign in again</Link>.
        </>
      ) : (
        `${error.message[0]?.toUpperCase()}${error.message.slice(1)}.`
      )}
    </p>
  );
}

export function Warning({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <p className="notice" data-tone="warn" role="alert">
      <b>{title}</b> {children}
    </p>
  );
}

interface Paged {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  error: ApiError | null;
  fetchNextPage(): unknown;
}

export function ShowMore({ query }: { query: Paged }): ReactNode {
  return (
    <>
      <Failure error={query.error} />
      {query.hasNextPage && (
        <button className="button more" onClick={() => query.fetchNextPage()}>
          {query.isFetchingNextPage ? 'Loading…' : 'Show more'}
        </button>
      )}
    </>
  );
}
