import type { ReactNode } from 'react';

/** For a table that may be wider than the screen. It takes focus, so the arrow keys scroll it. */
export function Scrolls({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="scrolls" role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}
