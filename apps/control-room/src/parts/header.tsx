import type { Snapshot } from '@doorbuster/contracts';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { ActionButton } from './actions';
import { healthOf } from './health';

const VIEWS: Record<string, string> = { '/': 'Live', '/clusters': 'Clusters', '/labs': 'Labs' };

/** `now` is undefined while control does not answer. */
export function Header({ now }: { now?: Snapshot }): ReactNode {
  const { tone, text } = healthOf(now);
  const [location] = useLocation();
  const current = `/${location.split('/')[1]}`;
  return (
    <header className="top">
      <title>{`${VIEWS[current] ?? 'Live'} · Doorbuster control room`}</title>
      <h1>
        Doorbuster <span>control room</span>
      </h1>
      <nav aria-label="Views">
        {Object.entries(VIEWS).map(([path, name]) => (
          <Link key={path} href={path} aria-current={path === current ? 'page' : undefined}>
            {name}
          </Link>
        ))}
      </nav>
      <div className="row">
        <Link href="/clusters" className="badge" data-tone={tone}>
          {text}
        </Link>
        <ActionButton action={{ type: 'reset' }}>Put everything back</ActionButton>
      </div>
    </header>
  );
}
