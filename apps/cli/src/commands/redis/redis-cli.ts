import type { ClusterNode } from '@doorbuster/cluster-ops';
import { ensureProgram } from '@doorbuster/native-stack';
import type { Command } from 'commander';
import { runInForeground } from '../../terminal/run-in-foreground.js';
import { report } from '../../terminal/output.js';
import { findShop, parseClusterName, withShopCluster } from '../../shop/find-shop.js';

/** These seem to cover the whole cluster, but each node answers for its own keys. */
const FOR_ONE_NODE = /^(flushall|flushdb|dbsize|keys|scan|--scan|--bigkeys|--hotkeys)$/i;

export function define(command: Command): void {
  command
    .argument('<cluster>', 'cache or state')
    .argument('[args...]', 'for redis-cli: its options (-p PORT picks a node), then a command')
    .option('--all', 'run the command on every primary')
    .passThroughOptions()
    .action(async (typed: string, args: string[], { all = false }: { all?: boolean }) => {
      // After the cluster's name, Commander passes every word through.
      if (args[0] === '--all') [all, args] = [true, args.slice(1)];
      if (all && args.length === 0) throw new Error('--all needs a command, such as DBSIZE');
      if (all && /^-[hpc]$/.test(args[0]!))
        throw new Error(`--all picks the nodes, so leave out ${args[0]}`);

      const urls = findShop().redisUrls[parseClusterName(typed)];
      const { nodes, admin } = await withShopCluster(urls, async (admin) => ({
        nodes: await admin.topology(),
        admin,
      }));
      // With redirects, --all would run a command on its key's node once for each primary.
      const redisCli = [...(await ensureProgram('redis-cli', report)), ...(all ? [] : ['-c'])];
      const login = ['--user', admin.username, ...(admin.isTls ? ['--tls'] : [])];
      const env = { REDISCLI_AUTH: admin.password, VALKEYCLI_AUTH: admin.password };
      const runOn = ({ host, port }: ClusterNode): Promise<void> =>
        runInForeground([...redisCli, '-h', host, '-p', String(port), ...login, ...args], env);

      if (all) {
        for (const node of nodes.filter(({ slots }) => slots.length > 0)) {
          console.log(`${node.name}:`);
          await runOn(node);
        }
        return;
      }
      const live = nodes.filter(({ failed }) => !failed);
      const node = live.find(({ role }) => role === 'primary') ?? live[0]!;
      await runOn(node);
      if (FOR_ONE_NODE.test(args[0] ?? '')) {
        report(`That reached only ${node.name}. For every primary, put --all before the command.`);
      }
    });
}
