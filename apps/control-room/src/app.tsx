import { useQueryClient } from '@tanstack/react-query';
import { useEffect, type ReactNode } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { useLive, type Live } from './api/live';
import { ClustersPage } from './clusters/page';
import { LabStatus } from './labs/lab-status';
import { LabsPage } from './labs/page';
import { LivePage } from './live/page';
import { RunningLab } from './parts/actions';
import { Header } from './parts/header';
import { SignIn } from './parts/sign-in';
import { Loading } from './parts/states';
import { Toast, toast } from './parts/toast';

export function App(): ReactNode {
  const { live, error } = useLive();
  const connected = !error;
  const client = useQueryClient();
  useEffect(() => {
    if (!connected) return;
    // Errors from the time when control was down are no longer true.
    toast.update((shown) => (shown?.isOutage ? null : shown));
    void client.resetQueries({ predicate: ({ state }) => state.status === 'error' });
  }, [connected, client]);
  const whenLive = (Page: (props: Live) => ReactNode): ReactNode =>
    live ? <Page {...live} /> : !error && <Loading />;

  return (
    <RunningLab value={live?.now.lab ?? null}>
      <Header now={connected ? live?.now : undefined} />
      <main data-stale={error ? '' : undefined}>
        {error && (
          <p className="notice" data-tone="bad" role="alert">
            <strong>{error.message}.</strong> {live && 'The figures below have stopped. '}This page
            keeps trying.
          </p>
        )}
        {!error && <SignIn />}
        {live && <LabStatus now={live.now} connected={connected} />}
        <Switch>
          <Route path="/">{whenLive(LivePage)}</Route>
          <Route path="/clusters">{whenLive(ClustersPage)}</Route>
          <Route path="/labs/:name?">
            {({ name }) => <LabsPage name={name} connected={connected} />}
          </Route>
          <Redirect to="/" replace />
        </Switch>
      </main>
      <Toast />
    </RunningLab>
  );
}
