import { useQuery } from '@tanstack/react-query';
import Markdown from 'markdown-to-jsx/react';
import { memo, type ReactNode } from 'react';
import { call } from '../api/http';
import { Scrolls } from '../parts/scrolls';
import { LoadingOrError } from '../parts/states';

const options = {
  disableParsingRawHTML: true,
  overrides: { h1: 'h2', h2: 'h3', h3: 'h4', a: SourceLink, table: Table },
} as const;

export default memo(function Chapter({ lab }: { lab: string }): ReactNode {
  const chapter = useQuery({
    queryKey: ['chapter', lab],
    queryFn: () => call<{ markdown: string }>(`/api/labs/${lab}/chapter`),
  });
  if (!chapter.data) return <LoadingOrError query={chapter} />;
  return (
    <article className="chapter">
      <Markdown options={options}>{chapter.data.markdown}</Markdown>
    </article>
  );
});

/** A chapter links to files of the repository, which control does not serve: name the file. */
function SourceLink({ href = '', children }: { href?: string; children: ReactNode }): ReactNode {
  if (href.startsWith('https://')) return <a href={href}>{children}</a>;
  return <abbr title={href.replaceAll('../', '')}>{children}</abbr>;
}

function Table({ children }: { children: ReactNode }): ReactNode {
  return (
    <Scrolls label="Table">
      <table>{children}</table>
    </Scrolls>
  );
}
