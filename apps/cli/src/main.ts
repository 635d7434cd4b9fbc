import { Command } from 'commander';
import { refuseOutOfPlace } from './place.js';

/** Each is a file in commands/ that exports `define`. Only the one that was asked for is loaded. */
const COMMANDS: Record<string, string> = {
  demo: 'Start the shop and run the celebrity lab',
  up: 'Start the shop, and return when it is ready',
  down: 'Stop the shop, and keep its data',
  reset: 'Delete all data, and start a fresh shop',
  status: 'Show addresses, processes and Redis roles',
  logs: 'Show what the processes have logged',
  dev: 'Run with debugger ports, and restart a service when its code changes',
  doctor: 'Say what is missing on this machine, and how to get it',
  lab: 'List the labs, run one, compare two runs, or start a lab of your own',
  exercise: "List, start, check or solve the workshop's exercises",
  hotkeys: 'Show the most read keys, with their slots and nodes',
  audit: 'Check stock, orders and charges against each other',
  'dead-letters': 'List, replay or drop the Stream entries that were set aside',
  'held-orders': 'List, charge or decline the orders that payment has refused for good',
  settings: 'List the live settings',
  set: 'Change a setting on every replica',
  key: 'Show the slot and the nodes of a Redis key',
  cluster: 'Isolate a key; add, remove, rebalance or fail over Redis nodes, live',
  bench: 'Measure the shop against the usual way, side by side',
  chaos: 'Cause faults under load, on a stack of its own, and check the promises',
  'prepare-postgres': 'Create the database and the roles on a Postgres of your own',
  'redis-cli': 'Open redis-cli on a cluster, signed in',
};

const program = new Command('doorbuster')
  .description('A shop on Redis Cluster and Postgres, to put under a crowd')
  .enablePositionalOptions()
  .showHelpAfterError('Add --help for usage.');

// `./doorbuster logs | head` closes the pipe early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  const words = process.argv.slice(2);
  const position = words[0] === 'help' ? 1 : 0;
  const asked = words[position]?.trim().toLowerCase();

  for (const [name, summary] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name !== asked) continue;
    words[position] = name;
    refuseOutOfPlace(name);
    const file = (await import(`./commands/${name}.js`)) as { define(command: Command): void };
    file.define(command);
    const action = words[position + 1];
    if (action && command.commands.length > 0) words[position + 1] = action.trim().toLowerCase();
  }
  await program.parseAsync(words, { from: 'user' });
} catch (error) {
  console.error(`error: ${(error as Error).message || String((error as Error).cause ?? error)}`);
  process.exitCode = 1;
}
