import { createStore } from '@doorbuster/ui/store';
import { useEffect, type ReactNode } from 'react';
import { sentence } from '../format';

const SHOWN_MS = 5000;

export const toast = createStore<{ tone: 'good' | 'bad'; message: string } | null>(null);
const dismiss = (): void => toast.update(() => null);

/** The outcome of the action that ended last. A failure stays until the next action, or a click. */
export function Toast(): ReactNode {
  const outcome = toast.use();
  useEffect(() => {
    if (outcome?.tone !== 'good') return;
    const timer = setTimeout(dismiss, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  return (
    <div className="toast" aria-live="polite">
      {outcome && (
        <p className="notice spread" data-tone={outcome.tone}>
          {sentence(outcome.message)}
          <button className="button small" onClick={dismiss}>
            Dismiss
          </button>
        </p>
      )}
    </div>
  );
}
