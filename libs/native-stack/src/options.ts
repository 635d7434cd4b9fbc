import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WORK_FOLDER } from './paths.js';
import { LOOPBACK } from './ports.js';
import type { Report } from './programs/install.js';

/** What the environment or `.env` may set. Services get them all, and check their own. */
export const OPTION_NAMES = [
  'SHOP_PORT',
  'CONTROL_PORT',
  'LISTEN_ADDRESS',
  'LOG_LEVEL',
  'PRODUCT_COUNT',
  'POSTGRES_POOL_SIZE',
  'TRUSTED_PROXIES',
  'OTEL_EXPORTER_OTLP_ENDPOINT',
  'OTEL_TRACES_SAMPLER',
  'OTEL_TRACES_SAMPLER_ARG',
] as const;

export type Options = Partial<Record<(typeof OPTION_NAMES)[number], string>>;

interface Assignment {
  name: string;
  value: string;
  /** For messages: `.env line 3`. */
  source: string;
}

const ASSIGNMENT = /^(?:export\s+)?([a-z_]\w*)\s*=(.*)$/i;
const QUOTED = /^(?:"([^"]*)"|'([^']*)'|“([^”]*)”)\s*(?:#.*)?$/;

/** Reads a `.env` file from any editor. Node's own parser skips a bad line without a word. */
export function parseEnvFile(bytes: Buffer): Assignment[] {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  const lines = new TextDecoder(encoding).decode(bytes).split(/\r\n|\r|\n/);

  return lines.flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const source = `.env line ${index + 1}`;
    const [, name, rest = ''] = ASSIGNMENT.exec(line.trim()) ?? [];
    if (!name) throw new Error(`${source} is not of the form NAME=value`);

    const quoted = /^["'“]/.test(rest.trim());
    const value = quoted
      ? QUOTED.exec(rest.trim())?.slice(1).join('')
      : rest.replace(/\s#.*/, '').trim();
    if (value === undefined) throw new Error(`${source} has a quote that does not close its value`);
    return [{ name: name.toUpperCase(), value, source }];
  });
}

/** The environment wins over `.env`. An empty value stands for the default. */
export function readOptions(
  report: Report,
  environment = process.env,
  file = join(WORK_FOLDER, '.env'),
): Options {
  const fromEnvironment = OPTION_NAMES.flatMap((name) => {
    const value = environment[name]?.trim();
    return value === undefined ? [] : [{ name, value, source: 'the environment' }];
  });
  const fromFile = existsSync(file) ? parseEnvFile(readFileSync(file)) : [];
  const latest = new Map([...fromFile, ...fromEnvironment].map((given) => [given.name, given]));

  const options: Options = {};
  for (const { name, value, source } of latest.values()) {
    const known = OPTION_NAMES.find((option) => option === name);
    if (known) options[known] = value;
    else report(`${name} in ${source} means nothing to the native stack`);

    if (known?.endsWith('_PORT') && !(/^\d*$/.test(value) && Number(value) <= 65_535)) {
      throw new Error(`${name} in ${source} must be a port from 0 to 65535, not "${value}"`);
    }
    // No single other address: the stack's own processes reach these ports on loopback.
    if (known === 'LISTEN_ADDRESS' && !['', LOOPBACK, '0.0.0.0'].includes(value)) {
      throw new Error(`${name} in ${source} must be ${LOOPBACK} or 0.0.0.0, not "${value}"`);
    }
  }
  return options;
}
