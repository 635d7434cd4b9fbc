import { InvalidArgumentError, type Command } from 'commander';

export interface Options {
  json?: boolean;
  html?: string;
  top: number;
  fullKeys?: boolean;
  seconds: number;
  maxCommands: number;
  monitor: boolean;
  timeout: number;
  watch?: boolean;
  pause: number;
  cacert?: string;
  cert?: string;
  key?: string;
  shop?: boolean;
}

const HELP = `
The password may come from REDISCLI_AUTH. It is never printed.

Exit codes, with an address or a file:
  0  no alert      1  an error      2  an alert      3  no alert, but not everything was seen`;

export function defineOptions(command: Command): Command {
  return command
    .argument('[target]', 'redis://[user:password@]host:port, a file of MONITOR output, or -')
    .option('--json', 'print JSON')
    .option('--shop', "examine Doorbuster's running shop, even if CACHE_URLS is set")
    .optionsGroup('With an address or a file:')
    .option('--html <file>', 'also write the report as one HTML file')
    .option('--top <count>', 'the length of each ranking', numberFrom(1, 1000, 'whole'), 10)
    .option('--full-keys', 'do not mask names that look like secrets')
    .optionsGroup('With an address:')
    .option('--seconds <seconds>', 'how long to look', numberFrom(0.1, 60), 1.5)
    .option(
      '--max-commands <count>',
      'stop MONITOR after this many',
      numberFrom(100, 300_000, 'whole'),
      100_000,
    )
    .option('--no-monitor', "use only the server's own counters (Redis 8.6 or later)")
    .option('--watch', 'look again and again, until Ctrl-C')
    .option('--pause <seconds>', 'the time between two looks of --watch', numberFrom(1, 86_400), 10)
    .option('--timeout <seconds>', 'how long to wait for a node', numberFrom(0.1, 60), 2)
    .option('--cacert <file>', "for TLS: the authority of the server's certificate")
    .option('--cert <file>', "for TLS: the client's certificate")
    .option('--key <file>', 'for TLS: its private key')
    .addHelpText('after', HELP);
}

const FITS = {
  shop: (name: string) => ['json', 'shop'].includes(name),
  file: (name: string) => ['json', 'html', 'top', 'fullKeys'].includes(name),
  server: (name: string) => name !== 'shop',
};

/** An option that would have no effect is an error. */
export function refuseOptionsFor(kind: keyof typeof FITS, command: Command): void {
  const misplaced = command.options.find((option) => {
    const name = option.attributeName();
    return command.getOptionValueSource(name) === 'cli' && !FITS[kind](name);
  });
  if (misplaced) {
    throw new Error(
      `${misplaced.long} does not apply to ${kind === 'shop' ? 'the' : 'a'} ${kind}. Add --help for usage`,
    );
  }
}

/** Not `wholeNumberOption`: seconds have decimals, and its schemas take 0.2 s to load. */
function numberFrom(min: number, max: number, whole?: 'whole'): (typed: string) => number {
  return (typed) => {
    const number = Number(typed);
    if (number >= min && number <= max && (!whole || Number.isInteger(number))) return number;
    throw new InvalidArgumentError(
      `It must be a ${whole ? 'whole ' : ''}number from ${min} to ${max}.`,
    );
  };
}
