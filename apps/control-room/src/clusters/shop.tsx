/** The panels beside the clusters: the services, write remedies, queues and the audit. */
import type { Snapshot } from '@doorbuster/contracts';
import type { ReactNode } from 'react';
import { title, rounded } from '../format';
import { ActionButton, Toggles, useAction, useMayAct } from '../parts/actions';
import { Scrolls } from '../parts/scrolls';

export function Services({ now }: { now: Snapshot }): ReactNode {
  return (
    <section>
      <h2>Services</h2>
      <ul className="services">
        {now.services.map(({ service, url, answers }) => (
          <Health key={url || service} name={service} url={url} answers={answers}>
            {service !== 'control' &&
              (['freeze', 'crash'] as const).map((fault) => (
                <ActionButton
                  key={fault}
                  action={{ type: 'service', url, fault }}
                  look="tiny"
                  label={`${title(fault)} ${service}`}
                >
                  {title(fault)}
                </ActionButton>
              ))}
          </Health>
        ))}
        <Health name="Postgres" answers={now.postgresAnswers} />
      </ul>
    </section>
  );
}

function Health(props: {
  name: string;
  url?: string;
  answers: boolean;
  children?: ReactNode;
}): ReactNode {
  return (
    <li data-tone={props.answers ? 'good' : 'bad'}>
      <span title={props.url}>{props.name}</span>
      {props.answers ? props.children : <b className="error-text">no answer</b>}
    </li>
  );
}

export function WriteRemedies({ now }: { now: Snapshot }): ReactNode {
  return (
    <section>
      <h2>Remedies for hot writes</h2>
      <p className="muted">
        Product views are counted in State. Send a crowd, and watch its shards.
      </p>
      <Toggles switches={now.switches} group="write" />
    </section>
  );
}

export function Queues({ now }: { now: Snapshot }): ReactNode {
  const isPartial = now.queues.length === 0 || now.queues.some((queue) => queue.partitionsAway);
  return (
    <section>
      <h2>Queues</h2>
      <Scrolls label="Queues">
        <table>
          <thead>
            <tr>
              <th>Topic</th>
              <th>Depth</th>
              <th>Pending</th>
              <th>Dead letters</th>
            </tr>
          </thead>
          <tbody>
            {now.queues.map(({ topic, depth, pending, deadLetters }) => (
              <tr key={topic}>
                <th scope="row">{topic}</th>
                <td>{rounded(depth)}</td>
                <td>{rounded(pending)}</td>
                <td className={deadLetters > 0 ? 'error-text' : undefined}>
                  {rounded(deadLetters)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scrolls>
      {isPartial && <p className="error-text">Partitions that do not answer are not counted.</p>}
    </section>
  );
}

export function Audit(): ReactNode {
  const { mutate, isPending, data, submittedAt } = useAction(true);
  return (
    <section>
      <h2>Audit</h2>
      <p className="muted">
        Checks that no stock was oversold, every order finished, and each was charged once.
      </p>
      <button
        className="button small"
        aria-busy={isPending}
        disabled={!useMayAct()}
        onClick={() => isPending || mutate({ type: 'audit' })}
      >
        Run the audit
      </button>
      {data && (
        <div className="notice" data-tone={data.breaches?.length ? 'bad' : 'good'} role="status">
          <p>
            At {new Date(submittedAt).toLocaleTimeString()}: {data.message}.
          </p>
          {data.breaches?.map((breach) => (
            <p key={breach}>{breach}</p>
          ))}
        </div>
      )}
    </section>
  );
}
