/**
 * Sends the `Flood` on its standard input, and prints the counts. It is a process of its own,
 * because on the workload's event loop it would delay the requests that the checker times.
 */
import { json } from 'node:stream/consumers';
import { sendFlood, type Flood } from './flood.js';

console.log(JSON.stringify(await sendFlood((await json(process.stdin)) as Flood)));
