import { Command } from 'commander';
import { refuseOutOfPlace } from './shop/environment.js';

/**
 * Folder in commands/ → command → summary. Each command is a file that exports `define`.
 * Only the requested command is loaded, which keeps the start fast.
 */
const COMMANDS: Record<string, Record<string, string>> = {
  stack: {
    up: 'Start the shop, and return when it is ready',
    down: 'Stop the shop, and keep its data',
    reset: 'Delete all data, and start a fresh shop',
    status: 'Show addresses, processes and Redis roles',
    logs: 'Show what the processes have logged',
    dev: 'Run with debugger ports, and restart a service when its code changes',
    doctor: 'Say what is missing on this machine, and how to get it',
    'prepare-postgres': 'Create the database and the roles on your own Postgres server',
  },
  labs: {
    demo: 'Start the shop and run the celebrity lab',
    lab: 'List the labs, run one, compare two runs, or create your own lab',
    exercise: "List, start, check or solve the workshop's exercises",
    bench: 'Benchmark the shop against a conventional implementation',
    chaos: 'Inject faults under load, on a separate stack, and check the promises',
  },
  redis: {
    hotkeys: 'Find the hot keys of the shop, of any Redis, or of saved MONITOR output',
    traffic: 'Find the hot keys in an access or event log, and predict the load of each shard',
    key: 'Show the slot and the nodes of a Redis key',
    cluster: 'Isolate a key; add, remove, rebalance or fail over Redis nodes, live',
    'redis-cli': 'Open redis-cli on a cluster, signed in',
  },
  shop: {
    settings: 'List the live settings',
    set: 'Change a setting on every replica',
    audit: 'Check stock, orders and charges against each other',
    'dead-letters': 'List, replay or drop the Stream entries that could not be processed',
    'held-orders': 'List, charge or decline the orders that payment has refused permanently',
  },
};

const program = new Command('doorbuster')
  .description('A shop on Redis Cluster and Postgres, built to be tested under heavy load')
  .enablePositionalOptions()
  .showHelpAfterError('Add --help for usage.');

// `./doorbuster logs | head` closes the pipe early, which is not an error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  const words = process.argv.slice(2);
  const position = words[0] === 'help' ? 1 : 0;
  const asked = words[position]?.trim().toLowerCase();

  const commands = Object.entries(COMMANDS).flatMap(([folder, summaries]) =>
    Object.entries(summaries).map(([name, summary]) => ({ folder, name, summary })),
  );
  for (const { folder, name, summary } of commands) {
    const command = program.command(name).description(summary);
    if (name !== asked) continue;
    words[position] = name;
    refuseOutOfPlace(name);
    const file = (await import(`./commands/${folder}/${name}.js`)) as {
      define(command: Command): void;
    };
    file.define(command);
    const action = words[position + 1];
    if (action && command.commands.length > 0) words[position + 1] = action.trim().toLowerCase();
  }
  await program.parseAsync(words, { from: 'user' });
} catch (error) {
  console.error(`error: ${(error as Error).message || String((error as Error).cause ?? error)}`);
  process.exitCode = 1;
}
