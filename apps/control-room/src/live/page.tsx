import './guide.css';
import './live.css';
import type { ReactNode } from 'react';
import type { Live } from '../api/live';
import { LoadChart } from '../parts/load-chart';
import { TimeChart, type Line } from '../parts/time-chart';
import { Controls } from './controls';
import { Drops } from './drops';
import { Guide } from './guide';
import { HotKeys } from './hot-keys';
import { latencyAt } from './latency';
import { shortfallOf, summarize } from './summary';
import { Latency, Tiers } from './reads';
import { Shards } from './shards';

const P99: Line[] = [
  { colour: 'var(--ink)', filled: true, read: ({ reads }) => latencyAt(0.99, reads) },
];

export function LivePage(live: Live): ReactNode {
  const { now } = live;
  const { tone, headline, detail, hot } = summarize(now);
  return (
    <>
      <Drops {...live} />
      <div className="live">
        <Guide now={now} />
        <section className="panel stage" data-tone={tone} aria-label="The cache shards">
          <header>
            <h2 aria-live="polite">{headline}</h2>
            <p className="muted">
              {detail} {shortfallOf(live)}
            </p>
          </header>
          <Shards now={now} />
          <div className="timelines">
            <h3>Commands per second on each shard{now.cap && '. Dashed: the cap'}</h3>
            <LoadChart {...live} cluster="cache" place="upper" />
            <h3>Product read latency: p99, in ms</h3>
            <TimeChart
              {...live}
              label="The 99th percentile of product reads, over the last minute"
              lines={P99}
              atLeast={100}
              place="lower"
            />
          </div>
        </section>
        <div className="evidence">
          <HotKeys now={now} hot={hot} />
          <Latency reads={now.reads} />
          <Tiers reads={now.reads} />
        </div>
        <Controls now={now} />
      </div>
    </>
  );
}
