import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  looksLikeAddress,
  parseRedisUrl,
  reportOnFile,
  reportOnServer,
  type HotKeyReport,
  type ServerOptions,
} from '@doorbuster/diagnosis/hot-keys';
import type { Command } from 'commander';
import { drawHtml } from '../../hotkeys/html.js';
import { defineOptions, refuseOptionsFor, type Options } from '../../hotkeys/options.js';
import { printReport } from '../../hotkeys/text.js';
import { isBesideControl } from '../../shop/environment.js';
import { printJson, report } from '../../terminal/output.js';
import { withProgress } from '../../terminal/progress.js';

/** 1 is an error, as for every command. */
const EXIT_CODES = { clear: 0, hot: 2, incomplete: 3 };
const INTERRUPTED = 130;

export function define(command: Command): void {
  defineOptions(command).action(async (target: string | undefined, options: Options) => {
    // In the control container, CACHE_URLS is the shop's own cache.
    const cacheUrls = isBesideControl() || options.shop ? '' : process.env.CACHE_URLS?.trim();
    if (target === undefined && cacheUrls) {
      report("CACHE_URLS is set, so that Redis is examined. For Doorbuster's shop, add --shop.");
      return examineServer(cacheUrls, options, command);
    }
    if (target === undefined) {
      refuseOptionsFor('shop', command);
      // It loads the shop's contracts, which would slow the other two down.
      return (await import('../../hotkeys/shop.js')).examineShop(options.json);
    }
    // A script whose variable is unset must not get a report on something else.
    if (target.trim() === '') throw new Error('The address or the name of the file is empty');
    if (looksLikeAddress(target) && !existsSync(target))
      return examineServer(target, options, command);
    refuseOptionsFor('file', command);
    tell(await withProgress((onProgress) => reportOnFile(target, options, onProgress)), options);
  });
}

async function examineServer(addresses: string, options: Options, command: Command): Promise<void> {
  refuseOptionsFor('server', command);
  const password = process.env.REDISCLI_AUTH || process.env.REDIS_PASSWORD;
  const seeds = addresses.split(/,(?=\s*\w+:\/\/)/).map((each) => parseRedisUrl(each, password));
  const [ca, cert, key] = [options.cacert, options.cert, options.key].map(
    (path) => path && readFileSync(path),
  );
  if ((ca || cert) && !seeds[0]!.url.startsWith('rediss:')) {
    throw new Error('A certificate is for TLS, so the address must start with rediss://');
  }

  // Ctrl-C ends the sample in order, so that no HOTKEYS session stays on a server.
  const interrupt = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interrupt.abort());
  const { signal } = interrupt;
  const settings: ServerOptions = {
    ...options,
    timeoutMs: options.timeout * 1000,
    tls: { ca, cert, key },
    signal,
  };
  const look = async (): Promise<void> => tell(await reportOnServer(seeds, settings), options);

  process.exitCode = INTERRUPTED;
  try {
    await look();
    while (options.watch) {
      await sleep(options.pause * 1000, undefined, { signal });
      await look().catch((error: Error) => {
        signal.throwIfAborted();
        report(`error: ${error.message}`);
        process.exitCode = 1;
      });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

function tell(found: HotKeyReport, { json, html, watch, top }: Options): void {
  if (json && watch) console.log(JSON.stringify(found));
  else if (json) printJson(found);
  else printReport(found, top, watch);
  if (json && found.verdict === 'incomplete') report(found.summary);
  if (html) writeFileSync(html, drawHtml(found, top));
  process.exitCode = EXIT_CODES[found.verdict];
}
