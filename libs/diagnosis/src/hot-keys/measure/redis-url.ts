/**
 * Reads a server's address as people type it. `new URL` would take a password's `#`, `/` or `?` for
 * the end of the address, and its errors repeat the password. No message here repeats the input.
 */
import { isIPv6 } from 'node:net';

export interface RedisTarget {
  /** With the credentials, for `ClusterAdmin`. */
  url: string;
  /** Without them, for people. */
  shown: string;
  /** Undefined means all databases. */
  database?: number;
}

const FORM = 'redis://[user:password@]host[:port][/database]';
const SCHEME = /^(\w+):\/\//;
const KNOWN_SCHEME = /^(?:redis|valkey)(s?)$/i;
const PLACE = /^(\[[\da-f:.]+]|[\w.-]+)(?::(\d{1,5}))?(?:\/(\d{1,9})?)?$/i;

/** True for what cannot be meant as the name of a file. */
export function looksLikeAddress(typed: string): boolean {
  return /^\s*(\w+:\/|rediss?:|localhost\s*$|[\d.]{7,15}\s*$)|@|:\d+(\/\d*)?\s*$/i.test(typed);
}

export function parseRedisUrl(typed: string, envPassword = ''): RedisTarget {
  const text = typed.trim();
  const [, tls] = KNOWN_SCHEME.exec(SCHEME.exec(text)?.[1] ?? 'redis') ?? [];
  if (tls === undefined || /^rediss?:\/(?!\/)/i.test(text)) {
    throw new Error('The address must start with redis://, or with rediss:// for TLS');
  }
  const rest = text.replace(SCHEME, '');
  const at = rest.lastIndexOf('@');
  const [, host, port = '6379', database] = PLACE.exec(rest.slice(at + 1)) ?? [];
  const isBadIPv6 = host?.startsWith('[') && !isIPv6(host.slice(1, -1));
  if (!host || isBadIPv6 || Number(port) < 1 || Number(port) > 65_535) {
    throw new Error(`The address must have the form ${FORM}, with an IPv6 host in brackets`);
  }

  const credentials = readCredentials(rest.slice(0, Math.max(0, at)), envPassword);
  const [scheme, place] = [tls ? 'rediss://' : 'redis://', `${host}:${Number(port)}`];
  return {
    url: `${scheme}${credentials.map(encodeURIComponent).join(':')}@${place}`,
    shown: scheme + place + (database ? `/${Number(database)}` : ''),
    database: database ? Number(database) : undefined,
  };
}

/** One word alone is a password, as for redis-cli, unless the environment has the password. */
function readCredentials(typed: string, envPassword: string): [user: string, password: string] {
  const colon = typed.indexOf(':');
  if (colon < 0) return envPassword ? [decoded(typed), envPassword] : ['', decoded(typed)];
  return [decoded(typed.slice(0, colon)), decoded(typed.slice(colon + 1)) || envPassword];
}

/** A `%` that starts no escape shows that the text was not encoded. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
