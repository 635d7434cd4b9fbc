import type { IncomingHttpHeaders } from 'node:http';
import { loadClient, refuse, type Account, type Refusal } from '@doorbuster/contracts';
import { Config, secretCheck } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import ipaddr from 'ipaddr.js';

const MAX_NAME_LENGTH = 200;
const ADDRESS = 'address:';

/** Names the client that a request counts against. No part of a name can be a Redis hash tag. */
@Injectable()
export class ClientName {
  private readonly isLoadKey: (guess: unknown) => boolean;

  constructor(config: Config) {
    this.isLoadKey = secretCheck(config.env.LOAD_KEY);
  }

  of(request: { headers: IncomingHttpHeaders; ip?: string }): string | Refusal {
    const name = request.headers['x-load-client'];
    // Without the key the header is anybody's claim, and is ignored.
    if (typeof name === 'string' && this.isLoadKey(request.headers['x-load-key'])) {
      if (name.length <= MAX_NAME_LENGTH) return loadClient(name);
      return refuse('invalid-request', `X-Load-Client is over ${MAX_NAME_LENGTH} characters`);
    }
    return ADDRESS + networkOf(request.ip);
  }
}

/** An account takes the place of the address, but not of a load test's name. */
export function signedInName(client: string, account: Account): string {
  return client.startsWith(ADDRESS) ? `account:${account.id}` : client;
}

/** One subscriber has a whole IPv6 /64, and could take a fresh address for each request. */
export function networkOf(address: string | undefined = ''): string {
  if (!address.includes(':')) return encodeURIComponent(address);
  if (!ipaddr.isValid(address)) return 'unknown';
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv4) return parsed.toString();
  return parsed.toNormalizedString().split(':', 4).join(':');
}
