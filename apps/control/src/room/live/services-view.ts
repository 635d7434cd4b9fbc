import type { RoomReads, Snapshot } from '@doorbuster/contracts';
import type { Database, ServiceRegistry } from '@doorbuster/service-kit';
import { listServices, type Registration, type ReplicaState } from './list-services.js';
import { Probes } from './probes.js';
import { parseReadCounters, readRates, type ReadCounters } from './read-rates.js';

/** Not `live_replicas`, which leaves out a replica ten seconds after its last heartbeat. */
const REGISTRATIONS = `
  SELECT service, url, extract(epoch FROM now() - seen_at)::float AS "secondsSinceHeartbeat"
  FROM platform.replicas WHERE seen_at > now() - interval '1 day'`;

/** Reads the services' `/healthz` and `/metrics`, which are not rate-limited or counted. */
export class ServicesView {
  private readonly registry = new Probes<Registration[]>(900);
  /** It stays in use while Postgres is unavailable. */
  private registered?: Registration[];
  private readonly checks = new Probes<ReplicaState>(900);
  private readonly counters = new Probes<ReadCounters>();

  constructor(
    private readonly services: ServiceRegistry,
    private readonly database: Database,
  ) {}

  async health(): Promise<Snapshot['services']> {
    const read = async (): Promise<Registration[]> =>
      (await this.database.query<Registration>(REGISTRATIONS)).rows;
    this.registered = (await this.registry.latest('all', read)) ?? this.registered;
    const replicas =
      this.registered ??
      this.services.replicas.map((replica) => ({ ...replica, secondsSinceHeartbeat: 0 }));
    const checked = replicas.map(async (replica) => ({
      ...replica,
      state: (await this.checks.latest(replica.url, () => checkHealth(replica.url))) ?? 'silent',
    }));
    return listServices(await Promise.all(checked));
  }

  async reads(): Promise<RoomReads | null> {
    const readings = this.services.replicas
      .filter(({ service }) => service === 'gateway')
      .map(({ url }) =>
        this.counters.read(url, () => fetchText(`${url}/metrics`).then(parseReadCounters)),
      );
    return readRates(await Promise.all(readings));
  }
}

async function checkHealth(url: string): Promise<ReplicaState> {
  try {
    await fetchText(`${url}/healthz`);
    return 'answers';
  } catch (error) {
    // Only a failed connection has a cause, such as ECONNREFUSED.
    return (error as Error).cause ? 'gone' : 'silent';
  }
}

async function fetchText(url: string): Promise<string> {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.text();
}
