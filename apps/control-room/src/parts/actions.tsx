/**
 * The controls that change the shop. They are enabled only for the admin, and show their outcome.
 */
import type { ActionOutcome, RoomAction, RoomSwitch } from '@doorbuster/contracts';
import { useMutation, useQueryClient, type UseMutationResult } from '@tanstack/react-query';
import { createContext, use, useId, type ReactNode } from 'react';
import { ApiError, call } from '../api/http';
import { useRole } from '../api/session';
import { title } from '../format';
import { toast } from './toast';

/** The name of the running lab. Control refuses most actions during a lab. */
export const RunningLab = createContext<string | null>(null);

export function useMayAct(type?: RoomAction['type']): boolean {
  const isFree = !use(RunningLab) || type === 'reset' || type === 'stop-lab';
  return useRole() === 'admin' && isFree;
}

/**
 * `silent` skips the success message, for an action whose outcome is visible. A failure or a
 * partial result is always shown.
 */
export function useAction(silent = false): UseMutationResult<ActionOutcome, Error, RoomAction> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (body: RoomAction) => call<ActionOutcome>('/api/room/actions', { body }),
    onMutate: () => toast.update(() => null),
    onSuccess: (outcome) => {
      if (outcome.notDone?.length) toast.update(() => ({ ...outcome, tone: 'warn' }));
      else if (!silent) toast.update(() => ({ ...outcome, tone: 'good' }));
    },
    onError: (error) => {
      const isOutage = error instanceof ApiError && error.status === undefined;
      toast.update(() => ({ tone: 'bad', message: error.message, isOutage }));
      // The shop may have been reset, and have a new token.
      void client.invalidateQueries({ queryKey: ['role'] });
    },
  });
}

interface ButtonProps {
  action: RoomAction;
  children: ReactNode;
  look?: string;
  label?: string;
  silent?: boolean;
  disabled?: boolean;
}

export function ActionButton(props: ButtonProps): ReactNode {
  const { mutate, isPending } = useAction(props.silent);
  return (
    <button
      type="button"
      className={`button ${props.look ?? 'small'}`}
      aria-label={props.label}
      aria-busy={isPending}
      disabled={!useMayAct(props.action.type) || props.disabled}
      onClick={() => isPending || mutate(props.action)}
    >
      {props.children}
    </button>
  );
}

interface FormProps {
  /** Makes the action from the form's fields, by name. */
  action: (field: (name: string) => string) => RoomAction;
  submit: string;
  children: ReactNode;
  /** More buttons. */
  beside?: ReactNode;
  silent?: boolean;
}

export function ActionForm({ action, submit, children, beside, silent }: FormProps): ReactNode {
  const { mutate, isPending } = useAction(silent);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const fields = new FormData(event.currentTarget);
        if (!isPending) mutate(action((name) => fields.get(name) as string));
      }}
    >
      <fieldset className="fields" disabled={!useMayAct()}>
        {children}
        <div className="row">
          <button className="button small" aria-busy={isPending}>
            {submit}
          </button>
          {beside}
        </div>
      </fieldset>
    </form>
  );
}

interface NumberProps {
  name: string;
  label: string;
  range: [min: number, max: number];
  initially: number;
}

export function NumberField({ name, label, range: [min, max], initially }: NumberProps): ReactNode {
  return (
    <label>
      {label}
      <input type="number" required {...{ name, min, max }} defaultValue={initially} />
    </label>
  );
}

export function Toggles(props: { switches: RoomSwitch[]; group: RoomSwitch['group'] }): ReactNode {
  const shown = props.switches.filter(({ group }) => group === props.group);
  return shown.map((each) => <Toggle key={each.name} {...each} />);
}

/** It shows the state that the shop reports, with no optimistic update. */
function Toggle({ name, summary, on }: RoomSwitch): ReactNode {
  const { mutate, isPending } = useAction(true);
  const summaryId = useId();
  return (
    <div>
      <button
        className="toggle"
        role="switch"
        aria-checked={on}
        aria-busy={isPending}
        aria-describedby={summaryId}
        disabled={!useMayAct()}
        onClick={() => mutate({ type: 'switch', name, on: !on })}
      >
        {title(name)}
      </button>
      <p id={summaryId} className="toggle-summary muted">
        {summary}
      </p>
    </div>
  );
}
