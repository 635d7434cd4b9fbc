import type { MetricStyle } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import { describeRange, isAlarming, type Spread } from '@doorbuster/formatting/labs';
import type { ReactNode } from 'react';
import { Meter } from '../../parts/meter';

interface Props {
  spread: Spread | null;
  style: MetricStyle;
  /** Adds a bar, which is full at this value. */
  scale?: number;
  part?: string;
}

/** One figure, with the range of its rounds. */
export function Value({ spread, style, scale, part }: Props): ReactNode {
  if (!spread) {
    return (
      <span className="value missing muted" role="img" aria-label="not measured">
        –
      </span>
    );
  }
  const isTrouble = isAlarming(spread.median, style);
  const range = describeRange(spread, style);
  return (
    <span className="value">
      <span className={isTrouble ? 'error-text' : undefined}>
        {formatFigure(spread.median, style.unit)}
        {isTrouble && (
          <span className="trouble" role="img" aria-label="trouble">
            ▲
          </span>
        )}
      </span>
      {scale !== undefined && (
        <Meter share={spread.median / scale} colour={isTrouble ? 'var(--hot)' : 'var(--info)'} />
      )}
      {(part || range) && <small className="muted">{[part, range].join(' ')}</small>}
    </span>
  );
}
