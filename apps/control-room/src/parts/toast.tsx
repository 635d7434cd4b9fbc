import type { ActionOutcome } from '@doorbuster/contracts';
import { createStore } from '@doorbuster/ui/store';
import { useEffect, type ReactNode } from 'react';
import { sentence } from '../format';

const SHOWN_MS = 5000;

interface Shown extends ActionOutcome {
  tone: 'good' | 'warn' | 'bad';
  /** Control did not answer. This is no longer true when it does. */
  isOutage?: boolean;
}

export const toast = createStore<Shown | null>(null);
const dismiss = (): void => toast.update(() => null);

/** The outcome of the action that ended last. A failure or a list stays until the next action, or a click. */
export function Toast(): ReactNode {
  const outcome = toast.use();
  useEffect(() => {
    if (outcome?.tone !== 'good' || outcome.done?.length) return;
    const timer = setTimeout(dismiss, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  return (
    <div className="toast" role="status">
      {outcome && (
        <div className="notice spread" data-tone={outcome.tone}>
          <div>
            <strong>{sentence(outcome.message)}</strong>
            <ul>
              {outcome.done?.map((step) => (
                <li key={step}>{step}.</li>
              ))}
              {outcome.notDone?.map((step) => (
                <li key={step}>
                  <b>Not done.</b> {step}.
                </li>
              ))}
            </ul>
          </div>
          <button className="button small" onClick={dismiss}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}
