/** Runs a k6 script, and reads its summary. */
import { randomUUID } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';

/** The run went to its end, and a threshold was crossed. That is for the lab to judge. */
const THRESHOLDS_CROSSED = 99;
const ERROR_LINES = 5;
/** Otherwise, for a script that imports an extension, k6 fetches another k6 and runs that. */
const NO_DOWNLOADS = { K6_AUTO_EXTENSION_RESOLUTION: 'false' };

const STATISTICS = ['count', 'min', 'med', 'p(99)', 'max'] as const;
type Statistic = (typeof STATISTICS)[number];
type Outcome = 'passes' | 'fails';

export class K6Summary {
  constructor(
    private readonly metrics: Record<string, Partial<Record<Statistic | Outcome, number>>>,
  ) {}

  /** The sum of a counter, or the number of samples in a trend. */
  count(metric: string): number {
    return this.metrics[metric]?.count ?? 0;
  }

  /** How many samples of a rate were true (`passes`) or false (`fails`). */
  outcomes(metric: string, outcome: Outcome): number {
    return this.metrics[metric]?.[outcome] ?? 0;
  }

  /** Null for a trend with no samples. */
  trend(metric: string, statistic: Statistic): number | null {
    return this.count(metric) > 0 ? (this.metrics[metric]![statistic] ?? null) : null;
  }
}

export class K6Run {
  readonly finished: Promise<K6Summary>;
  /** The first that the script threw. k6 logs it, and goes on to the next iteration. */
  exception?: string;
  private readonly stopping = new AbortController();
  private readonly marks = new Set<string>();
  private readonly waiting = new Map<string, () => void>();

  constructor(command: readonly string[], script: string, env: Record<string, string>) {
    this.finished = this.run(command, script, env);
    // A lab may be busy with something else when k6 fails. It hears of it when it asks.
    this.finished.catch(() => undefined);
  }

  /** Waits until the script has called `mark(name)`, or has ended without getting that far. */
  async reached(name: string): Promise<void> {
    if (this.marks.has(name)) return;
    await Promise.race([new Promise<void>((go) => this.waiting.set(name, go)), this.finished]);
  }

  stopOn(...signals: (AbortSignal | undefined)[]): void {
    const stop = (): void => this.stopping.abort();
    for (const signal of signals) {
      if (signal?.aborted) stop();
      else signal?.addEventListener('abort', stop, { signal: this.stopping.signal });
    }
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.finished.catch(() => undefined);
  }

  private async run(
    [program, ...prefix]: readonly string[],
    script: string,
    env: Record<string, string>,
  ): Promise<K6Summary> {
    const summaryFile = join(tmpdir(), `doorbuster-k6-${randomUUID()}.json`);
    // No --quiet. k6 then writes its progress to our pipe each second, so if this process is
    // killed, SIGPIPE ends k6 too. An empty address keeps k6 from opening its own port.
    const flags = ['--no-usage-report', '--no-color', '--address=', '--log-format=json'];
    const summary = [
      `--summary-export=${summaryFile}`,
      `--summary-trend-stats=${STATISTICS.join()}`,
    ];
    const { PATH, HOME } = process.env;
    const k6 = execa(program!, [...prefix, 'run', ...flags, ...summary, script], {
      // Each collection of k6's garbage delays requests, and would show as the shop's latency.
      // So it collects only when it nears a size that a short run does not reach.
      env: { GOGC: 'off', GOMEMLIMIT: '768MiB', ...NO_DOWNLOADS, PATH, HOME, ...env },
      // Control's environment holds every secret of the shop.
      extendEnv: false,
      stdin: 'ignore',
      buffer: false,
      reject: false,
      cancelSignal: this.stopping.signal,
      killSignal: 'SIGKILL',
    });
    k6.stdout.resume();
    const lastLines: string[] = [];
    createInterface(k6.stderr).on('line', (line) => {
      const { msg, source } = logEntryOf(line);
      if (lastLines.push(msg) > ERROR_LINES) lastLines.shift();
      if (source === 'stacktrace') this.exception ??= msg;
      const mark = /^reached (.+)$/.exec(msg)?.[1];
      if (mark === undefined) return;
      this.marks.add(mark);
      this.waiting.get(mark)?.();
    });
    try {
      const { exitCode, signal, originalMessage } = await k6;
      if (exitCode !== 0 && exitCode !== THRESHOLDS_CROSSED) {
        const end = exitCode === undefined ? (signal ?? originalMessage) : `exit code ${exitCode}`;
        throw new Error([`k6 did not finish: ${end}`, ...lastLines].join('\n'));
      }
      const { metrics } = JSON.parse(await readFile(summaryFile, 'utf8')) as {
        metrics: K6Summary['metrics'];
      };
      return new K6Summary(metrics);
    } finally {
      await rm(summaryFile, { force: true });
    }
  }
}

/** A crash of k6 itself comes as plain text. */
function logEntryOf(line: string): { msg: string; source?: string } {
  try {
    return { msg: line, ...(JSON.parse(line) as object) };
  } catch {
    return { msg: line };
  }
}
