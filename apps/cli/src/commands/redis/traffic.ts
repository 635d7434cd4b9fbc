import { settings } from '@doorbuster/contracts';
import { MAX_RANKED_KEYS, openInput, profileOf, withLog } from '@doorbuster/diagnosis/traffic';
import type { ProfileOptions } from '@doorbuster/diagnosis/traffic';
import { HOT_PRODUCT_MAX_AGE_MS } from '@doorbuster/platform/keys';
import type { Command } from 'commander';
import { wholeNumberOption } from '../../terminal/number-option.js';
import { printJson } from '../../terminal/output.js';
import { withProgress } from '../../terminal/progress.js';
import { LOG_FLAGS, parseLogOptions, type TypedLogOptions } from '../../traffic/log-options.js';
import { printProfile } from '../../traffic/print-profile.js';

type Flags = TypedLogOptions & Omit<ProfileOptions, 'maxAgeMs'> & { json?: boolean };

export function define(command: Command): void {
  command.argument(
    '<file>',
    'nginx, Apache, ALB, CloudFront, CSV or JSON Lines, plain or gzipped; - is standard input',
  );
  for (const [name, [value, summary]] of Object.entries(LOG_FLAGS)) {
    command.option(`--${name} <${value}>`, summary);
  }
  command
    .option('--top <count>', 'keys to list', wholeNumberOption(1, MAX_RANKED_KEYS), 10)
    .option('--prefix <text>', 'what comes before the key in Redis, such as product:', '')
    .option('--shards <count>', 'what if Redis has this many shards', wholeNumberOption(1, 500), 3)
    .option('--gateways <count>', 'and this many processes read it', wholeNumberOption(1, 200), 2)
    .option('--rate <count>', 'and this many requests come per second', wholeNumberOption(1, 1e6))
    .option(
      '--hot-key-rate <count>',
      'reads per second, at one gateway, that make a key hot',
      wholeNumberOption(2, 1e6),
      Number(settings.hotKeyRate.defaultText),
    )
    .option('--json', 'print JSON')
    .action(async (path: string, flags: Flags) => {
      const options = parseLogOptions(flags);
      const profile = await withProgress(async (onProgress) =>
        withLog(await openInput(path, onProgress), options, (log) =>
          profileOf(log, { ...flags, maxAgeMs: HOT_PRODUCT_MAX_AGE_MS }),
        ),
      );
      (flags.json ? printJson : printProfile)(profile);
    });
}
