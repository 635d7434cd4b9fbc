import type { Account } from '@doorbuster/contracts';
import { useMutation } from '@tanstack/react-query';
import { useRef, useState, type ReactNode } from 'react';
import { useAccount } from '../api/account';
import { refetchQuery } from '../api/client';
import { call } from '../api/http';
import { LoadingOrError, Failure } from './states';

const MODES = {
  login: { title: 'Welcome back', action: 'Sign in', ask: 'New here?', other: 'register' },
  register: { title: 'Come on in', action: 'Sign up', ask: 'Been here before?', other: 'login' },
} as const;

interface Props {
  /** Ends the sentence "Sign in to …". */
  purpose: string;
  children: (account: Account) => ReactNode;
}

/** Shows its content to a shopper, and the sign-in form in its place to anyone else. */
export function SignedIn({ purpose, children }: Props): ReactNode {
  const account = useAccount();
  if (account.data === undefined) return <LoadingOrError query={account} />;
  return account.data ? children(account.data) : <SignInForm purpose={purpose} />;
}

type FormProps = Pick<Props, 'purpose'> & { heading?: 'h1' | 'h2' };

export function SignInForm({ purpose, heading: Heading = 'h1' }: FormProps): ReactNode {
  const [mode, setMode] = useState<keyof typeof MODES>('login');
  const { title, action, ask, other } = MODES[mode];
  const email = useRef<HTMLInputElement>(null);
  const isNew = mode === 'register';
  const enter = useMutation({
    mutationFn: (form: FormData) => call('POST', `/api/auth/${mode}`, Object.fromEntries(form)),
    onSuccess: () => refetchQuery(['account']),
    gcTime: 0, // It holds the password.
  });

  return (
    <form
      className="panel stack sign-in"
      onSubmit={(event) => {
        event.preventDefault();
        enter.mutate(new FormData(event.currentTarget));
      }}
    >
      <div>
        <Heading>{title}</Heading>
        <p className="muted">
          {action} to {purpose}.
        </p>
      </div>
      <label>
        E-mail
        <input
          ref={email}
          name="email"
          inputMode="email"
          autoComplete="email"
          autoCapitalize="off"
          required
        />
      </label>
      <label>
        <span>Password {isNew && <small className="muted">8 characters or more</small>}</span>
        <input
          name="password"
          type="password"
          autoComplete={isNew ? 'new-password' : 'current-password'}
          minLength={isNew ? 8 : 1}
          required
        />
      </label>
      <Failure error={enter.error} />
      <button className="button primary" disabled={enter.isPending}>
        {action}
      </button>
      <p className="muted">
        {ask}{' '}
        <button
          type="button"
          className="plain"
          onClick={() => {
            email.current?.focus();
            setMode(other);
            enter.reset();
          }}
        >
          {MODES[other].action} instead
        </button>
      </p>
    </form>
  );
}
