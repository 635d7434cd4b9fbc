/** Draws any lab's result from what the result itself declares. The download is this same markup. */
import './report.css';
import type { Check, LabResult } from '@doorbuster/contracts';
import { fullScale, partsOf, rowLabel, shownMetrics, spreadOf } from '@doorbuster/formatting/labs';
import { Fragment, type ReactNode } from 'react';
import { title } from '../../format';
import { Grid } from './grid';
import { Headline } from './headline';
import { Timelines } from './timelines';
import { Value } from './value';
import { describeChecks, labelOf, reasonsOf, timeOf, TONES, variantName } from './words';

export function Report({ result }: { result: LabResult }): ReactNode {
  const { lab, verdict, summary, story, scene, startedAt, seconds, commit } = result;
  const label = labelOf(result);
  return (
    <div className="report">
      <header className="notice" data-tone={TONES[verdict]}>
        <h2>
          <span className="verdict">{title(verdict)}:</span> {title(lab)} lab{' '}
          {label && <mark>{label}</mark>}
        </h2>
        <p>{story}</p>
        <Checks checks={reasonsOf(result)} />
        <small>
          {describeChecks(result)} {timeOf(startedAt)}, {Math.round(seconds)} s
          {commit && `, at ${commit}`}
        </small>
      </header>
      <Headline result={result} />
      <dl>
        {Object.entries({ Lab: summary, ...scene }).map(([name, text]) => (
          <Fragment key={name}>
            <dt className="muted">{name}</dt>
            <dd>{text}</dd>
          </Fragment>
        ))}
      </dl>
      <Timelines variants={result.variants} />
      <section>
        <h3>All figures</h3>
        <Figures result={result} />
      </section>
      {result.checks.length > 0 && (
        <section>
          <h3>Checks</h3>
          <Checks checks={result.checks} />
        </section>
      )}
    </div>
  );
}

function Figures({ result }: { result: LabResult }): ReactNode {
  const rows = shownMetrics(result).flatMap(([metric, style]) => {
    const parts = partsOf(result, metric);
    const scale = style.bars === undefined ? undefined : fullScale(result, style.bars);
    return (parts.length > 0 ? parts : [undefined]).map((part) => ({
      section: style.section,
      heading: rowLabel(style, part),
      cells: result.variants.map((variant) => (
        <Value spread={spreadOf(variant, metric, part)} style={style} scale={scale} />
      )),
    }));
  });
  const columns = result.variants.map((variant) => ({ name: variantName(variant) }));
  return <Grid label="All figures" columns={columns} rows={rows} columnRem={4.6} />;
}

function Checks({ checks }: { checks: Check[] }): ReactNode {
  if (checks.length === 0) return null;
  return (
    <ul className="checks">
      {checks.map(({ claim, found, passed }, index) => (
        <li key={index} data-tone={passed ? 'good' : 'bad'}>
          <b role="img" aria-label={passed ? 'Passed' : 'Failed'}>
            {passed ? '✓' : '✗'}
          </b>{' '}
          {claim}
          {found && <span className="muted"> ({found})</span>}
        </li>
      ))}
    </ul>
  );
}
