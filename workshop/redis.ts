// Clients of the throwaway cluster that `./doorbuster exercise check` has started.
import { connectCluster } from '@doorbuster/redis-patterns';

const clients = [];
afterEach(() => clients.splice(0).forEach((client) => client.disconnect()));

/** Patient, so that a busy laptop fails no check. */
export async function connect() {
  const client = connectCluster(process.env.REDIS_URLS.split(','), {
    redisOptions: { commandTimeout: 30_000, socketTimeout: 30_000 },
  });
  clients.push(client);
  await new Promise((resolve) => client.once('ready', resolve));
  return client;
}

/**
 * A client that sends `count` commands, and then waits for `event` before it sends the next. If
 * `event` throws, the client has died there.
 */
export async function interruptedAfter(count, event) {
  const client = await connect();
  const send = client.sendCommand.bind(client);
  let sent = 0;
  let happened;
  client.sendCommand = (command, pipeline, node) => {
    if (pipeline || sent++ < count) return send(command, pipeline, node);
    happened ??= event();
    happened.then(
      () => send(command),
      (error) => command.reject(error),
    );
    return command.promise;
  };
  return client;
}
