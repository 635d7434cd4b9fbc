import type { Snapshot } from '@doorbuster/contracts';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { ActionButton } from './actions';

const VIEWS: Record<string, string> = { '/': 'Live', '/clusters': 'Clusters', '/labs': 'Labs' };

export function Header({ now, connected }: { now?: Snapshot; connected: boolean }): ReactNode {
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
        {now?.lab && (
          <span className="badge" data-tone="info">
            Lab running: {now.lab}
          </span>
        )}
        {now && connected && <Health now={now} />}
        <ActionButton action={{ type: 'reset' }}>Put everything back</ActionButton>
      </div>
    </header>
  );
}

function Health({ now }: { now: Snapshot }): ReactNode {
  const clusters = Object.entries(now.clusters);
  const silent = [
    ...clusters.filter(([, nodes]) => nodes.length === 0).map(([name]) => name),
    ...clusters.flatMap(([, nodes]) => nodes.filter((node) => !node.answers).map((n) => n.name)),
    ...now.services.filter(({ answers }) => !answers).map(({ service }) => service),
    ...(now.postgresAnswers ? [] : ['Postgres']),
  ];
  const [first, ...others] = silent;
  return (
    <Link href="/clusters" className="badge" data-tone={first ? 'bad' : 'good'}>
      {first ? `No answer: ${first}${others[0] ? ` and ${others.length} more` : ''}` : 'All up'}
    </Link>
  );
}
