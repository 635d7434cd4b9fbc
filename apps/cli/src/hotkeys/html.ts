/** A report as one HTML file, which has no script and loads nothing. */
import { printable, type Alert, type HotKeyReport } from '@doorbuster/diagnosis/hot-keys';
import { STYLE } from './html-style.js';
import { locateReadme } from './readmes.js';
import { describeSample, tablesOf, type Cell, type ReportTable } from './tables.js';

class Markup {
  constructor(readonly source: string) {}
}

type Part = string | number | Markup | Markup[];

/** Escapes every value that is not markup itself, so a key's name always stays text. */
function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  const draw = (part: Part): string => {
    if (Array.isArray(part)) return part.map(draw).join('\n');
    if (part instanceof Markup) return part.source;
    return printable(String(part), Infinity).replace(
      /[&<>"']/g,
      (mark) => `&#${mark.charCodeAt(0)};`,
    );
  };
  return new Markup(String.raw({ raw: strings }, ...parts.map(draw)));
}

export function drawHtml(report: HotKeyReport, top: number): string {
  const { target, at, verdict, summary, alerts, gaps, method } = report;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Hot keys of ${target}</title>
<style>${new Markup(STYLE)}</style>
<header>
  <p class="muted">Doorbuster hot key report, ${at.slice(0, 19).replace('T', ' ')} UTC</p>
  <h1>${target}</h1>
  <p>${describeSample(report)}</p>
  <p class="verdict ${verdict}">${summary}</p>
</header>
<main>
${alerts.map(drawAlert)}
${drawList(
  'Not examined',
  'gaps',
  gaps.map(({ message }) => message),
)}
${tablesOf(report, top).map(drawTable)}
${drawList('How this was measured', 'muted', method)}
</main>
</html>
`.source;
}

function drawAlert({ cause, key, node, evidence, remedy, lab, package: code }: Alert): Markup {
  return markup`<section class="alert">
  <p class="cause">${cause}${node && node !== key ? ` on ${node}` : ''}</p>
  <h2>${printable(key)}</h2>
  <p>${evidence}</p>
  <p><strong>Remedy.</strong> ${remedy}</p>
  <p>See it with <a href="${locateReadme(lab.readme).href}">doorbuster lab ${lab.name}</a>.
  Fix it with <a href="${locateReadme(code.readme).href}">${code.name}</a>.</p>
</section>`;
}

function drawTable({ title, head, rows }: ReportTable): Markup {
  const drawCell = ({ text, share }: Cell): Markup =>
    share === undefined
      ? markup`<td>${text}</td>`
      : markup`<td>${text}<span class="bar" style="--share: ${(100 * share).toFixed(1)}%"></span></td>`;
  const drawRow = ({ cells, isAlerted }: ReportTable['rows'][number]): Markup =>
    markup`<tr class="${isAlerted ? 'hot' : ''}">${cells.map(drawCell)}</tr>`;
  return markup`<section>
  <h2>${title}</h2>
  <div class="scroll" tabindex="0"><table>
    <tr>${head.map((name) => markup`<th>${name}</th>`)}</tr>
    ${rows.map(drawRow)}
  </table></div>
</section>`;
}

function drawList(title: string, kind: string, lines: string[]): Markup {
  if (lines.length === 0) return markup``;
  const items = lines.map((line) => markup`<li>${line}</li>`);
  return markup`<section class="${kind}"><h2>${title}</h2><ul>${items}</ul></section>`;
}
