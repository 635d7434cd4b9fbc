// A lab's report in a browser, from saved runs.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPO_ROOT } from '@doorbuster/native-stack';
import { seriousViolations, sharedStack, TestBrowser } from '@doorbuster/testing';

const stack = sharedStack();
const RELEASED = 'e2e/releases/a73fecd/home/runs/2027-01-02T07-42-37-351Z-lock.json';
const released = JSON.parse(readFileSync(join(REPO_ROOT, RELEASED), 'utf8'));

const timeline = {
  cluster: 'cache',
  seconds: [1, 2],
  commandsPerSecond: { 'cache-1': [10, 90] },
  meanLatencyMs: [null, null],
  failedRequests: [0, 0],
};
const wide = {
  ...released,
  verdict: 'inconclusive',
  options: { ...released.options, 'save-as': '<i>after</i>' },
  variants: ['lease', ...Array.from('ABCDEFGHIJ', (letter) => `dedicatedThenChange${letter}`)].map(
    (name) => ({ name, timeline, metrics: { shutOut: 1, waitedMs: 2031 } }),
  ),
};
// Older than any real run, so that `last` and `previous` keep their meaning.
const runs = { '2001-released': released, '2002-wide': wide };
const folder = join(stack.home.path, 'runs');

let browser;
beforeAll(async () => {
  mkdirSync(folder, { recursive: true });
  for (const [id, run] of Object.entries(runs)) {
    writeFileSync(join(folder, `${id}.json`), JSON.stringify(run));
  }
  browser = await TestBrowser.start();
});
afterAll(async () => {
  for (const id of Object.keys(runs)) rmSync(join(folder, `${id}.json`));
  await browser.stop();
});

const cutOff = (page) =>
  page
    .locator('.report :is(table, th, td, figure)')
    .evaluateAll((all) =>
      all
        .filter(
          (each) =>
            each.getBoundingClientRect().right > innerWidth ||
            each.scrollWidth > each.clientWidth + 1,
        )
        .map((each) => each.textContent),
    );

test('a report shows its verdict, its label and every variant, and two runs can be compared', async () => {
  const viewport = { width: 1280, height: 800 };
  const page = await browser.visit(`${stack.access.controlUrl}/labs/lock`, { viewport });
  const choose = (name, id) => page.getByRole('combobox', { name }).selectOption(id);
  const heading = (name) => page.getByRole('heading', { name, exact: true });

  await choose(/^Run/, '2001-released');
  await heading('Passed: Lock lab before').waitFor();
  await page.getByRole('table', { name: 'All figures' }).getByText('1,016 ms').waitFor();
  expect(await heading('Load per shard').count()).toBe(0);

  await choose(/^Run/, '2002-wide');
  await heading('Inconclusive: Lock lab <i>after</i>').waitFor();
  expect(await page.locator('.run-picker').textContent()).toContain('<i>after</i> · inconclusive');
  expect(await page.locator('.report figure').count()).toBe(11);
  expect(await heading('Latency over time').count()).toBe(0);
  expect(await cutOff(page)).toEqual([]);
  expect(await seriousViolations(page)).toEqual([]);

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Download as HTML' }).click(),
  ]);
  const file = await page.context().newPage();
  await file.setContent(readFileSync(await download.path(), 'utf8'));
  expect(await file.title()).toBe('Inconclusive: Lock lab <i>after</i>');
  for (const width of [1280, 375]) {
    await file.setViewportSize({ width, height: 800 });
    expect(await cutOff(file)).toEqual([]);
  }

  await choose(/^Compare with/, '2001-released');
  await page.getByRole('heading', { name: /^Run B is inconclusive/ }).waitFor();
  await page.getByRole('row', { name: 'waited 1,016 ms 2,031 ms +100% too few rounds' }).waitFor();
  expect(browser.faults).toEqual([]);
});
