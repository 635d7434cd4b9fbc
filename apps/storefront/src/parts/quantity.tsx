import { useRef, type ReactNode } from 'react';
import { MAX_UNITS } from '../cart/edits';
import { count, parseCount } from '../format';

/** Undefined for anything but a whole number in range. Nothing is rounded or guessed. */
export function parseQuantity(
  typed: string,
  min: number,
  max: number = MAX_UNITS,
): number | undefined {
  const quantity = parseCount(typed) ?? NaN;
  return quantity >= min && quantity <= max ? quantity : undefined;
}

interface Props {
  typed: string;
  min: number;
  max?: number;
  onType: (typed: string) => void;
  /** A valid quantity is final: on Enter, on leaving the field, or on a click on − or +. */
  onCommit?: (typed: string) => void;
}

export function Quantity({
  typed,
  min,
  max = MAX_UNITS,
  onType,
  onCommit = onType,
}: Props): ReactNode {
  const quantity = parseQuantity(typed, min, max);
  const isTyping = useRef(false);
  const finishTyping = (): void => {
    if (isTyping.current && quantity !== undefined) onCommit(typed);
    isTyping.current = false;
  };
  const value = quantity ?? 0;
  const step = (by: number): void => onCommit(String(value + by));

  return (
    <>
      <div className="quantity">
        <button aria-label="One fewer" disabled={value <= 1} onClick={() => step(-1)}>
          −
        </button>
        <input
          aria-label="Quantity"
          aria-invalid={quantity === undefined}
          inputMode="numeric"
          value={typed}
          onChange={({ target }) => {
            isTyping.current = true;
            onType(target.value);
          }}
          onBlur={finishTyping}
          onKeyDown={({ key }) => key === 'Enter' && finishTyping()}
        />
        <button aria-label="One more" disabled={value >= max} onClick={() => step(1)}>
          +
        </button>
      </div>
      {quantity === undefined && (
        <small className="quantity-hint" role="alert">
          Type a whole number from {min} to {count(max)}.
        </small>
      )}
    </>
  );
}
