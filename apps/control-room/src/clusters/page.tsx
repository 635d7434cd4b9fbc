import './clusters.css';
import type { ReactNode } from 'react';
import type { Live } from '../api/live';
import { Cluster } from './cluster';
import { Audit, Queues, Services, WriteRemedies } from './shop';

export function ClustersPage(live: Live): ReactNode {
  return (
    <div className="clusters">
      <div className="stack">
        <Cluster {...live} cluster="cache" holds="Products. It evicts, and saves nothing." />
        <Cluster
          {...live}
          cluster="state"
          holds="Sessions, carts, limits, queues and rankings. It saves, and never evicts."
        />
      </div>
      <aside className="controls" aria-label="The rest of the shop">
        <Services now={live.now} />
        <WriteRemedies now={live.now} />
        <Queues now={live.now} />
        <Audit />
      </aside>
    </div>
  );
}
