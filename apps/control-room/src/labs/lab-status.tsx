import type { Snapshot } from '@doorbuster/contracts';
import { useQueryClient } from '@tanstack/react-query';
import { useEffect, useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { title } from '../format';
import { ActionButton } from '../parts/actions';
import { newsOf } from './lab-news';

const DISMISSED_KEY = 'doorbuster-dismissed-lab';

/** The running lab, and then how it ended. Control runs it, so every tab and every view shows it. */
export function LabStatus({ now, connected }: { now: Snapshot; connected: boolean }): ReactNode {
  const { lab, endedLab } = now;
  const [location] = useLocation();
  const [dismissed, setDismissed] = useState(() => Number(localStorage.getItem(DISMISSED_KEY)));
  const [watched, setWatched] = useState<string>();
  // A lab that ended always leaves `endedLab`, unless control has restarted.
  const stillWatched = lab ?? (endedLab || now.crowd ? undefined : watched);
  if (stillWatched !== watched) setWatched(stillWatched);

  const client = useQueryClient();
  const endedAt = endedLab?.at;
  useEffect(() => {
    if (endedAt) void client.invalidateQueries({ queryKey: ['runs'] });
  }, [endedAt, client]);

  const dismiss = (): void => {
    setWatched(undefined);
    if (!endedAt) return;
    localStorage.setItem(DISMISSED_KEY, String(endedAt));
    setDismissed(endedAt);
  };
  const news = endedAt === dismissed ? undefined : newsOf(now, watched);
  const running = connected ? lab : null;

  // The live region is always in the page, or a screen reader would not announce its first text.
  return (
    <section
      className={running || news ? 'notice spread lab-status' : 'visually-hidden'}
      data-tone={news?.tone ?? 'info'}
      aria-label="Lab status"
    >
      <p>
        <strong role="status">
          {running ? `The lab ${title(running)} is running.` : news?.text}
        </strong>{' '}
        {running && `${now.labProgress}… Other actions are off until it ends.`}
      </p>
      {running && (
        <div className="row">
          {location !== '/' && <Link href="/">Watch it live</Link>}
          <ActionButton action={{ type: 'stop-lab' }} silent>
            Stop the lab
          </ActionButton>
        </div>
      )}
      {news && (
        <div className="row">
          {news.hasReport && <Link href={`/labs/${news.lab}`}>Open the report</Link>}
          <button className="button small" onClick={dismiss}>
            Dismiss
          </button>
        </div>
      )}
    </section>
  );
}
