import { Home, machineWarnings, readStatus } from '@doorbuster/native-stack';
import type { Command } from 'commander';
import { printAddresses, printJson, printTable, report } from '../../terminal/output.js';
import { diskProblems } from '../../shop/disk-problems.js';
import { isBesideControl } from '../../shop/environment.js';
import { printReportedStatus } from '../../shop/remote-status.js';

export function define(command: Command): void {
  command
    .option('--json', 'print JSON, with the secrets')
    .action(async ({ json }: { json?: boolean }) => {
      const print = isBesideControl() ? printReportedStatus : printNativeStatus;
      const [problems] = await Promise.all([diskProblems(), print(json)]);
      for (const problem of [...machineWarnings(), ...problems]) report(`\n${problem}`);
    });
}

async function printNativeStatus(json = false): Promise<void> {
  const home = new Home();
  const status = await readStatus(home);
  if (!home.isSupervised()) {
    report('The supervisor is gone, so a crashed process would not restart. Run ./doorbuster up.');
  }
  if (json) return printJson(status);

  const { plan } = home.running();
  const pids = home.livePids();
  const row = (id: string, role: string, address: string): (string | number)[] => [
    id,
    role,
    address,
    pids.get(id) ?? 'down',
  ];
  printAddresses(status);
  console.log();
  printTable(
    ['Process', 'Role', 'Address', 'Pid'],
    [
      ...(plan.nginx ? [row(plan.nginx.id, 'proxy', status.shopUrl)] : []),
      ...status.services.map(({ url }, n) => row(plan.replicas[n]!.id, 'service', url)),
      ...status.redis.map((node, n) =>
        row(plan.redis[n]!.id, node.role, `${node.host}:${node.port}`),
      ),
      row(plan.postgres.id, 'database', new URL(status.postgresUrl).host),
    ],
  );
}
