/** Load and latency over time: a small chart for each variant, all on one scale. */
import type { Timeline } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import type { ReactNode } from 'react';
import { colourOf, sum } from '../../format';
import { pathOf, peakOf, sharedScale, withoutSpikes, type Scale } from './charts';
import { variantName, type Variant } from './words';

type Recorded = Variant & { timeline: Timeline };

export function Timelines({ variants }: { variants: Variant[] }): ReactNode {
  const recorded = variants.filter((variant): variant is Recorded => !!variant.timeline);
  const missing = variants.filter(({ timeline }) => !timeline).map(variantName);
  const note = [
    'All charts have the same scale.',
    recorded.some(({ rounds }) => rounds) && 'They show the first round.',
    missing.length > 0 && `Nothing was recorded for: ${missing.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
  return (
    <>
      <Load variants={recorded} note={note} />
      <Latency variants={recorded} note={note} />
    </>
  );
}

function Load({ variants, note }: { variants: Recorded[]; note: string }): ReactNode {
  const timelines = variants.map(({ timeline }) => timeline);
  const rates = timelines.flatMap((each) => Object.values(each.commandsPerSecond)).flat();
  const usualRates = withoutSpikes(rates);
  const scale = sharedScale(timelines, () => [usualRates]);
  if (!scale) return null;
  const hasSpike = (peakOf(rates) ?? 0) > scale.top;
  const shards = [...new Set(timelines.flatMap((each) => Object.keys(each.commandsPerSecond)))];
  const colourOfShard = (shard: string): string => colourOf(shards.toSorted().indexOf(shard));
  return (
    <section>
      <h3>Load per shard</h3>
      <p className="muted">
        Commands per second. {note}
        {hasSpike && ' A short spike goes above the scale. Its height is under its chart.'}
      </p>
      <div className="plots">
        {variants.map((variant, index) => {
          const { seconds, commandsPerSecond } = variant.timeline;
          const lines = Object.entries(commandsPerSecond);
          return (
            <figure key={index}>
              <b>{variantName(variant)}</b>
              <Plot scale={scale} unit="/s">
                {lines.map(([shard, values]) => (
                  <path
                    key={shard}
                    d={pathOf(seconds, values, scale)}
                    stroke={colourOfShard(shard)}
                  />
                ))}
              </Plot>
              <figcaption>
                Peak:
                {lines.map(([shard, values]) => (
                  <span key={shard}>
                    <b style={{ color: colourOfShard(shard) }}>{shard}</b>{' '}
                    {formatFigure(peakOf(values), '/s')}
                  </span>
                ))}
              </figcaption>
            </figure>
          );
        })}
      </div>
    </section>
  );
}

function Latency({ variants, note }: { variants: Recorded[]; note: string }): ReactNode {
  const timelines = variants.map(({ timeline }) => timeline);
  const scale = sharedScale(timelines, (each) => [each.meanLatencyMs]);
  if (!scale) return null;
  return (
    <section>
      <h3>Latency over time</h3>
      <p className="muted">
        The mean of the requests that reached a gateway, as the gateways timed them. {note}
      </p>
      <div className="plots">
        {variants.map((variant, index) => {
          const { seconds, meanLatencyMs, failedRequests } = variant.timeline;
          const peak = peakOf(meanLatencyMs);
          const failed = sum(failedRequests.map((count) => count ?? 0));
          const failing = failedRequests.map((count) => (count ? scale.top / 2 : null));
          return (
            <figure key={index}>
              <b>{variantName(variant)}</b>
              <Plot scale={scale} unit="ms">
                <path className="failing" d={pathOf(seconds, failing, scale)} />
                <path d={pathOf(seconds, meanLatencyMs, scale)} stroke="var(--info)" />
              </Plot>
              <figcaption>
                {peak === null ? 'No latency was recorded' : `Peak: ${formatFigure(peak, 'ms')}`}
                {failed > 0 && (
                  <span className="error-text">Shaded: {formatFigure(failed)} with 429 or 5xx</span>
                )}
              </figcaption>
            </figure>
          );
        })}
      </div>
    </section>
  );
}

/** The labels are HTML, so that they keep the reader's text size while the lines stretch. */
function Plot(props: { scale: Scale; unit: '/s' | 'ms'; children: ReactNode }): ReactNode {
  const { scale, unit, children } = props;
  return (
    <div className="plot" aria-hidden>
      <div className="values">
        <span>{formatFigure(scale.top, unit)}</span>
        <span>{formatFigure(scale.top / 2)}</span>
        <span>0</span>
      </div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">
        <path className="rules" d="M0 0H100M0 50H100M0 100H100" />
        {children}
      </svg>
      <div className="times">
        <span>0</span>
        <span>{formatFigure(scale.seconds)} s</span>
      </div>
    </div>
  );
}
