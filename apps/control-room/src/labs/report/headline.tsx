import { partsOf, spreadOf } from '@doorbuster/formatting/labs';
import type { ReactNode } from 'react';
import { sentence } from '../../format';
import { headlineColumns, type Charted } from './charts';
import { Grid } from './grid';
import { Value } from './value';
import { variantName } from './words';

/** The first chart: a row of bars for each variant. */
export function Headline({ result }: { result: Charted }): ReactNode {
  const columns = headlineColumns(result);
  if (columns.length === 0) return null;
  const rows = result.variants.map((variant) => ({
    heading: (
      <>
        <b>{variantName(variant)}</b> {!variant.run && <small>{variant.summary}</small>}
      </>
    ),
    cells: columns.map(({ metric, style, scale }) => {
      const parts = partsOf({ variants: [variant] }, metric);
      return (parts.length > 0 ? parts : [undefined]).map((part) => (
        <Value
          key={part ?? ''}
          spread={spreadOf(variant, metric, part)}
          {...{ style, scale, part }}
        />
      ));
    }),
  }));
  return (
    <div className="headline">
      <Grid
        label="The variants side by side"
        columns={columns.map(({ style }) => ({ name: sentence(style.label), note: style.section }))}
        rows={rows}
        columnRem={11}
      />
      <small className="muted">
        ▲ marks a figure that the lab counts as trouble, and – one that was not measured.
      </small>
    </div>
  );
}
