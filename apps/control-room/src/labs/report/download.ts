/** Saves a report as one HTML file that has its styles inside, and no script. */
export function download(name: string, report: HTMLElement): void {
  const styles = [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .map(({ cssText }) => cssText)
    .filter((rule) => !rule.includes('url('));
  const title = document.createElement('title');
  title.textContent = report.querySelector('h2')?.textContent ?? name;
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${title.outerHTML}
<style>${styles.join('\n')}</style>
<main class="downloaded"><h1>Doorbuster lab report</h1><div class="panel">${report.innerHTML}</div></main>
</html>`;

  const href = URL.createObjectURL(new Blob([html], { type: 'text/html' }));
  Object.assign(document.createElement('a'), { href, download: `${name}.html` }).click();
  URL.revokeObjectURL(href);
}
