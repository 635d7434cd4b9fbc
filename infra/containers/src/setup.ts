// The `setup` job: forms both clusters and prepares Postgres. It runs at every `up`, and is
// idempotent.
import { CLUSTER_NAMES, formCluster } from '@doorbuster/cluster-ops';
import { defaultRedisNodes, machineWarnings, shardsOf } from '@doorbuster/native-stack';
import { preparePostgres } from '@doorbuster/platform/admin';
import { nodeUrl, postgresUrl, redisSecrets, setupSecrets } from './layout.js';

const secrets = { ...setupSecrets.read()!, ...redisSecrets.read()! };

for (const warning of machineWarnings()) console.warn(warning);
await Promise.all([
  preparePostgres(postgresUrl(secrets), secrets.roleSecret),
  ...CLUSTER_NAMES.map((name) => {
    const nodes = defaultRedisNodes().filter(({ cluster }) => cluster === name);
    return formCluster(shardsOf(nodes, ({ id }) => nodeUrl(id, secrets)));
  }),
]);
console.log('Both clusters are healthy, and Postgres has its roles');
