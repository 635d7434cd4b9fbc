import type { LabResult, SavedRun } from '@doorbuster/contracts';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useRef, useState, type ReactNode } from 'react';
import { call } from '../api/http';
import { LoadingOrError } from '../parts/states';
import { ComparisonReport } from './report/comparison';
import { download } from './report/download';
import { Report } from './report/report';
import { listEntry } from './report/words';

export function SavedRuns({ lab }: { lab: string }): ReactNode {
  const all = useQuery({ queryKey: ['runs'], queryFn: () => call<SavedRun[]>('/api/runs') });
  if (!all.data) return <LoadingOrError query={all} />;
  const runs = all.data.filter((run) => run.lab === lab);
  if (!runs[0])
    return (
      <p className="blank">This lab has not been run yet. Its figures will be charted here.</p>
    );
  // A new run takes the place of whichever was chosen.
  return <Chooser key={runs[0].id} runs={runs} />;
}

function Chooser({ runs }: { runs: SavedRun[] }): ReactNode {
  const [id, choose] = useState(runs[0]!.id);
  const [chosenBaseline, chooseBaseline] = useState('');
  const others = runs.filter((run) => run.id !== id);
  const baselineId = others.find((run) => run.id === chosenBaseline)?.id ?? '';
  const [run, baseline] = [useRun(id), useRun(baselineId)];
  const waiting = (baselineId ? [run, baseline] : [run]).find(({ data }) => !data);
  const report = useRef<HTMLDivElement>(null);

  return (
    <section className="panel stack" aria-label="Saved runs">
      <div className="row run-picker">
        <label>
          Run
          <select value={id} onChange={({ target }) => choose(target.value)}>
            {optionsOf(runs)}
          </select>
        </label>
        {others.length > 0 && (
          <label>
            Compare with
            <select value={baselineId} onChange={({ target }) => chooseBaseline(target.value)}>
              <option value="">No other run</option>
              {optionsOf(others)}
            </select>
          </label>
        )}
        <button
          className="button small"
          disabled={!!waiting}
          onClick={() => download(baselineId ? `${baselineId}-and-${id}` : id, report.current!)}
        >
          Download as HTML
        </button>
      </div>
      <div ref={report}>
        {waiting ? (
          <LoadingOrError query={waiting} />
        ) : baselineId ? (
          <ComparisonReport
            runs={[
              { name: baselineId, result: baseline.data! },
              { name: id, result: run.data! },
            ]}
          />
        ) : (
          <Report result={run.data!} />
        )}
      </div>
    </section>
  );
}

function useRun(id: string): UseQueryResult<LabResult> {
  return useQuery({
    queryKey: ['run', id],
    queryFn: () => call<LabResult>(`/api/runs/${id}`),
    enabled: id !== '',
  });
}

const optionsOf = (runs: SavedRun[]): ReactNode =>
  runs.map((run) => (
    <option key={run.id} value={run.id}>
      {listEntry(run)}
    </option>
  ));
