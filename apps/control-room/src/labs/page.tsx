import './labs.css';
import type { LabDescription } from '@doorbuster/contracts';
import { useMutation, useQuery } from '@tanstack/react-query';
import { lazy, Suspense, useEffect, type ComponentType, type ReactNode } from 'react';
import { Link, Redirect } from 'wouter';
import { call } from '../api/http';
import { title } from '../format';
import { useMayAct } from '../parts/actions';
import { LoadingOrError, Failure, Loading } from '../parts/states';
import { SavedRuns } from './saved-runs';

// The Markdown parser is loaded only when this page is opened.
const Chapter = lazy<ComponentType<{ lab: string }>>(() =>
  import('./chapter').catch(() => ({
    default: () => <Failure error={new Error('The chapter did not load. Reload this page.')} />,
  })),
);

export function LabsPage({ name, connected }: { name?: string; connected: boolean }): ReactNode {
  const labs = useQuery({ queryKey: ['labs'], queryFn: () => call<LabDescription[]>('/api/labs') });
  if (!labs.data) return <LoadingOrError query={labs} />;
  const lab = labs.data.find((each) => each.name === name);
  if (!lab) return <Redirect to={`/labs/${labs.data[0]?.name}`} replace />;

  return (
    <div className="labs">
      <nav aria-label="Labs">
        {labs.data.map((each) => (
          <Link
            key={each.name}
            href={`/labs/${each.name}`}
            aria-current={each === lab ? 'page' : undefined}
          >
            <b>{title(each.name)}</b>
            <small className="muted">{each.summary}</small>
          </Link>
        ))}
      </nav>
      <div className="stack" key={lab.name}>
        <RunForm lab={lab} connected={connected} />
        <SavedRuns lab={lab.name} />
        <Suspense fallback={<Loading />}>
          <Chapter lab={lab.name} />
        </Suspense>
      </div>
    </div>
  );
}

function RunForm({ lab, connected }: { lab: LabDescription; connected: boolean }): ReactNode {
  const mayAct = useMayAct();
  const { mutate, reset, isPending, error } = useMutation({
    mutationFn: (options: Record<string, string>) =>
      call(`/api/labs/${lab.name}/runs`, { body: { options, detach: true } }),
  });
  // An error says nothing about a control that has restarted since.
  useEffect(reset, [connected, reset]);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const typed = [...new FormData(event.currentTarget)] as [string, string][];
        if (!isPending) mutate(Object.fromEntries(typed.filter(([, text]) => text.trim())));
      }}
    >
      <header className="spread">
        <div>
          <h2>{title(lab.name)}</h2>
          <p className="muted">{lab.summary}.</p>
        </div>
        <button className="button primary" aria-busy={isPending} disabled={!mayAct}>
          Run this lab
        </button>
      </header>
      <details>
        <summary>Options</summary>
        <div className="fields options">
          {lab.options.map(({ name, summary, default: usual }) => (
            <label key={name}>
              <b>{name}</b>
              <input name={name} defaultValue={usual} />
              {summary}
              {name === 'variants' && `: ${lab.variants.map((each) => each.name).join(', ')}`}
            </label>
          ))}
        </div>
      </details>
      <Failure error={error} />
    </form>
  );
}
