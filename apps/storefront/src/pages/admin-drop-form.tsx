import type { Drop, DropRules } from '@doorbuster/contracts';
import { useMutation } from '@tanstack/react-query';
import { useRef, useState, type ComponentProps, type ReactNode } from 'react';
import { explained, type AdminApi } from '../api/admin';
import { refetchQuery } from '../api/client';
import { fromLocalTime, toLocalTime } from '../drop/local-time';
import { dateAndTime, parseCount } from '../format';
import { Failure, Warning } from '../parts/states';

type Typed = Record<keyof DropRules, string>;

const NEW_DROP: Typed = { opensAt: '', perAccountLimit: '2', admitPerSecond: '100' };
const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const asTyped = (drop: Drop): Typed => ({
  opensAt: toLocalTime(drop.opensAt),
  perAccountLimit: String(drop.perAccountLimit),
  admitPerSecond: String(drop.admitPerSecond),
});

/** An untouched time is sent as it is stored, because in autumn a local time can mean two times. */
function parseRules(typed: Typed, stored: Drop | undefined): DropRules | Error {
  const isUntouched = stored && typed.opensAt === toLocalTime(stored.opensAt);
  const opensAt = isUntouched ? stored.opensAt : fromLocalTime(typed.opensAt);
  const perAccountLimit = parseCount(typed.perAccountLimit);
  const admitPerSecond = parseCount(typed.admitPerSecond);
  if (!opensAt) return new Error(`Choose an opening time that exists in ${ZONE}`);
  if (!perAccountLimit) return new Error('Write the limit as a whole number, from 1');
  if (!admitPerSecond) return new Error('Write the admissions as a whole number, from 1');
  return { opensAt, perAccountLimit, admitPerSecond };
}

export function DropForm(props: { productId: number; admin: AdminApi; drop?: Drop }): ReactNode {
  const { productId, admin, drop } = props;
  const [edits, setEdits] = useState<Partial<Typed>>({});
  const [inputError, setInputError] = useState<Error | null>(null);
  const [isConfirming, setConfirming] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  const typed = { ...(drop ? asTyped(drop) : NEW_DROP), ...edits };
  const saving = useMutation({
    mutationFn: (rules: DropRules | undefined) =>
      admin.call<Drop | undefined>(rules ? 'PUT' : 'DELETE', `/products/${productId}/drop`, rules),
    onSuccess: async () => {
      await refetchQuery(['drops']);
      setEdits({});
    },
  });

  const field = (name: keyof Typed): ComponentProps<'input'> => ({
    value: typed[name],
    onChange: ({ target }) => {
      setEdits({ ...edits, [name]: target.value });
      saving.reset();
    },
  });
  const save = (rules: DropRules | Error | undefined): void => {
    setConfirming(false);
    setInputError(rules instanceof Error ? rules : null);
    if (!(rules instanceof Error)) saving.mutate(rules);
  };

  return (
    <form
      ref={form}
      tabIndex={-1}
      className="stack admin-drop"
      onSubmit={(event) => {
        event.preventDefault();
        save(parseRules(typed, drop));
      }}
    >
      <div>
        <h3>Drop</h3>
        <p className="muted">An opening time, a limit per account and a waiting room.</p>
      </div>
      <div className="admin-fields">
        <label>
          <span>
            Opens at <small className="muted">in your time zone, {ZONE}</small>
          </span>
          <input type="datetime-local" step={1} {...field('opensAt')} />
          {drop && drop.state !== 'scheduled' && (
            <small className="muted">
              A time in the future starts a new line, with a new draw.
            </small>
          )}
        </label>
        <label>
          Limit per account
          <input inputMode="numeric" {...field('perAccountLimit')} />
        </label>
        <label>
          Admissions per second
          <input inputMode="numeric" {...field('admitPerSecond')} />
        </label>
      </div>
      <div className="admin-buttons">
        <button className="button primary">{drop ? 'Change the drop' : 'Set up the drop'}</button>
        {drop && (
          <button type="button" className="button" onClick={() => setConfirming(!isConfirming)}>
            {isConfirming ? 'Keep the drop' : 'Delete the drop'}
          </button>
        )}
      </div>
      {drop && isConfirming && (
        <Warning title="Everyone in line will lose their place.">
          Anyone can then buy the product, with no limit.{' '}
          <button
            type="button"
            className="plain"
            onClick={() => {
              form.current?.focus(); // This button is about to go.
              save(undefined);
            }}
          >
            Yes, delete it
          </button>
        </Warning>
      )}
      <Failure error={inputError ?? explained(saving.error)} />
      {saving.isSuccess && !inputError && !isConfirming && (
        <p className="notice" data-tone="good" role="status">
          {saving.data
            ? `The drop is saved. Its opening time is ${dateAndTime(saving.data.opensAt)}.`
            : 'The drop is deleted.'}
        </p>
      )}
    </form>
  );
}
