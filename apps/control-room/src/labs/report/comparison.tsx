/** Two runs of a lab, compared by the same rules as in `doorbuster lab compare`. */
import {
  compareRuns,
  describeCaveats,
  describeChange,
  describeRuns,
  isWorthShowing,
  pairUp,
  rowLabel,
  type ComparedFigure,
  type Comparison,
  type NamedRun,
} from '@doorbuster/formatting/labs';
import type { ReactNode } from 'react';
import { title } from '../../format';
import { Failure } from '../../parts/states';
import { Grid, type GridRow } from './grid';
import { Headline } from './headline';
import { Timelines } from './timelines';
import { Value } from './value';
import { comparisonVerdict, runNames } from './words';

export function ComparisonReport({ runs }: { runs: [NamedRun, NamedRun] }): ReactNode {
  let comparison: Comparison;
  try {
    comparison = compareRuns(...runs);
  } catch (error) {
    return <Failure error={error as Error} />;
  }
  const [{ result: a }, { result: b }] = runs;
  const names = runNames(a, b);
  const { tone, text } = comparisonVerdict(a, b);
  const variants = pairUp(runs).flatMap((pair) =>
    pair.map((variant, index) => ({ ...variant, run: names[index] })),
  );
  const styles = Object.fromEntries(Object.entries(b.styles).filter(([key]) => key in a.styles));

  return (
    <div className="report">
      <header className="notice" data-tone={tone}>
        <h2>
          <span className="verdict">{text}:</span> {title(b.lab)} lab <mark>{names[0]}</mark> and{' '}
          <mark>{names[1]}</mark>
        </h2>
        <p>{describeCaveats(comparison)}</p>
      </header>
      <Headline result={{ variants, styles, headline: b.headline ?? a.headline }} />
      <Grid
        label="The two runs"
        columns={names.map((name) => ({ name }))}
        rows={describeRuns(comparison).map(([heading, ...cells]) => ({ heading, cells }))}
        columnRem={12}
      />
      <Timelines variants={variants} />
      {comparison.variants.map(({ names: pair, figures }) => {
        const heading = [...new Set(pair)].map(title).join(' and ');
        return (
          <section key={heading}>
            <h3>{heading}</h3>
            <Grid
              label={heading}
              columns={[...names, 'Change'].map((name) => ({ name }))}
              rows={figures.filter(isWorthShowing).map(rowOf)}
              columnRem={7}
            />
          </section>
        );
      })}
    </div>
  );
}

function rowOf(figure: ComparedFigure): GridRow {
  const { style, part, spreads, difference } = figure;
  const change = describeChange(figure).join(' ');
  return {
    section: style.section,
    heading: rowLabel(style, part),
    cells: [
      ...spreads.map((spread) => <Value spread={spread} style={style} />),
      difference === 'beyond the spread' ? (
        <b>{change}</b>
      ) : (
        <span className="muted">{change}</span>
      ),
    ],
  };
}
