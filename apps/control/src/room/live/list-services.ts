import type { Snapshot } from '@doorbuster/contracts';

/** The shop is not whole without one replica of each. */
const SHOP_SERVICES = [
  ...['auth', 'catalog', 'checkout', 'checkout-worker'],
  ...['gateway', 'notification', 'payment', 'ranking'],
];
/** Longer than a restart takes. */
const REPLACED_AFTER_SECONDS = 60;

export interface Registration {
  service: string;
  url: string;
  secondsSinceHeartbeat: number;
}

/** `gone`: nothing listens at its address. `silent`: it does not reply, as when it is frozen. */
export type ReplicaState = 'answers' | 'silent' | 'gone';

/**
 * A replica is down until it answers, or leaves the registry by stopping cleanly. The exception is
 * one that has been gone for a while, in a service that works: it was removed, or has a new address.
 */
export function listServices(
  replicas: (Registration & { state: ReplicaState })[],
): Snapshot['services'] {
  const works = (name: string): boolean =>
    replicas.some(({ service, state }) => service === name && state === 'answers');
  const listed = replicas
    .filter(
      ({ service, state, secondsSinceHeartbeat }) =>
        state !== 'gone' || secondsSinceHeartbeat < REPLACED_AFTER_SECONDS || !works(service),
    )
    .map(({ service, url, state }) => ({ service, url, answers: state === 'answers' }));
  const missing = SHOP_SERVICES.filter((name) => !listed.some(({ service }) => service === name));
  return [...listed, ...missing.map((service) => ({ service, url: '', answers: false }))].sort(
    (a, b) => a.service.localeCompare(b.service) || a.url.localeCompare(b.url),
  );
}
