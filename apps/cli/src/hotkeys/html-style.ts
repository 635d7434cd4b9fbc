/** The colours are those of the shop's pages. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --paper: light-dark(#faf5ec, #16130f);
  --surface: light-dark(#fffefb, #211d18);
  --line: light-dark(#e0d5c1, #3b342b);
  --ink: light-dark(#1e1913, #f6efe3);
  --muted: light-dark(#685e50, #b0a594);
  --hot: light-dark(#c9300f, #ff7a55);
  --good: light-dark(#17703f, #62d394);
  --warn: light-dark(#8f5600, #ffc24b);
  --mono: ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace;
}
body { max-width: 64rem; margin: 2.5rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif;
  background: var(--paper); color: var(--ink); }
h1, .alert h2, td:first-child { font-family: var(--mono); overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.7rem; }
h2 { margin: 0 0 .5rem; font-size: 1.1rem; }
p { margin: .3rem 0; }
ul { margin: 0; padding-left: 1.2rem; }
a { color: inherit; }
section { margin: 2rem 0; }
.muted, th { color: var(--muted); }
.verdict { margin-top: 1rem; font-size: 1.4rem; font-weight: 700; }
.hot, .cause { color: var(--hot); }
.clear { color: var(--good); }
.incomplete, .gaps h2 { color: var(--warn); }
.cause { font-weight: 700; }
.alert, .gaps, .scroll { background: var(--surface); border: 1px solid var(--line); border-radius: .6rem; }
.alert, .gaps { margin: 1rem 0; padding: .8rem 1.2rem; }
.alert { border-color: var(--hot); }
.gaps { border-color: var(--warn); }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .4rem .7rem; text-align: right; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
th:first-child, td:first-child { min-width: 10rem; text-align: left; white-space: normal; }
tr.hot { font-weight: 700; }
.bar { display: inline-block; width: 3.5rem; height: .55rem; margin-left: .5rem; border-radius: .2rem;
  background: linear-gradient(90deg, currentColor var(--share), var(--line) 0); print-color-adjust: exact; }
`;
