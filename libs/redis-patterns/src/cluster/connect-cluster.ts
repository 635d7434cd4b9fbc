import { ClusterClient, type ClientOptions } from './cluster-client.js';

/**
 * Connects to a Redis Cluster from seed URLs: `redis://user:password@host:port`, or `rediss://` for
 * TLS. It returns at once and keeps reconnecting until `disconnect()`.
 *
 * With ioredis's defaults a frozen primary hangs commands for good, and a command whose reply was
 * lost is sent again, so an INCR or XADD can run twice. With these options a command runs at most
 * once and settles within a second. A timeout therefore means "unknown": retry only what is safe
 * to repeat.
 */
export function connectCluster(
  urls: readonly string[],
  { redisOptions, ...options }: ClientOptions = {},
): ClusterClient {
  const seeds = urls.map((url) => new URL(url));
  const { username, password, protocol } = seeds[0]!;
  const cluster = new ClusterClient(
    seeds.map(({ hostname, port }) => ({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port || 6379),
    })),
    {
      retryDelayOnFailover: 0,
      retryDelayOnClusterDown: 0,
      slotsRefreshTimeout: 500,
      commandTimeoutIncludesOfflineQueue: true,
      clusterRetryStrategy: () => 200,
      // Seeds keep their names. ioredis would swap them for addresses, which a certificate does not
      // name, and would give up on them all if one did not resolve.
      dnsLookup: (host, done) => done(null, host),
      ...options,
      redisOptions: {
        username: decodeURIComponent(username) || undefined,
        password: decodeURIComponent(password) || undefined,
        tls: protocol === 'rediss:' ? {} : undefined,
        commandTimeout: 1000,
        socketTimeout: 1500,
        connectTimeout: 1000,
        ...redisOptions,
      },
    },
  );
  // Each failure also rejects the command that met it. Without a listener ioredis prints them all.
  cluster.on('error', () => undefined);
  return cluster;
}
