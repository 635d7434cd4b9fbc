import { ensureProgram } from '@doorbuster/native-stack';
import type { AxeResults } from 'axe-core';
import type { Browser, BrowserContext, BrowserContextOptions, Page } from 'playwright-core';

const TIMEOUT_MS = 30_000;

/** Headless Chromium. Start one for a test file, and `visit` once for each person. */
export class TestBrowser {
  /** Uncaught errors, and whatever the content security policy blocked, on any page so far. */
  readonly faults: string[] = [];

  private constructor(private readonly browser: Browser) {}

  static async start(): Promise<TestBrowser> {
    const [executablePath] = await ensureProgram('chromium');
    // Loaded here, because it is large and most tests have no use for it.
    const { chromium } = await import('playwright-core');
    return new TestBrowser(await chromium.launch({ executablePath, args: ['--disable-gpu'] }));
  }

  /** A tab with cookies of its own. `page.context().newPage()` opens that person's next tab. */
  async visit(url: string, options: BrowserContextOptions = {}): Promise<Page> {
    const context = await this.browser.newContext({
      baseURL: url,
      locale: 'en-US',
      reducedMotion: 'reduce',
      ...options,
    });
    context.setDefaultTimeout(TIMEOUT_MS);
    this.collectFaults(context);
    const page = await context.newPage();
    await page.goto(url);
    return page;
  }

  /** Closes every tab. */
  async reset(): Promise<void> {
    await Promise.all(this.browser.contexts().map((context) => context.close()));
  }

  stop(): Promise<void> {
    return this.browser.close();
  }

  private collectFaults(context: BrowserContext): void {
    context.on('weberror', (error) => this.faults.push(String(error.error())));
    context.on('console', (message) => {
      if (/Content.Security.Policy/i.test(message.text())) this.faults.push(message.text());
    });
  }
}

/** What axe finds on the page as it is now, if it is serious or critical. */
export async function seriousViolations(page: Page): Promise<string[]> {
  const { default: axe } = await import('axe-core');
  // The content security policy would block a script tag.
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<AxeResults>(
    'axe.run({ resultTypes: ["violations"] })',
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
