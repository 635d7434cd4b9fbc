import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { acceptFirst, heldForMs } from './accept-first.js';

const CLIENTS = 20;

test('connections that wait are all accepted before a request is served', async () => {
  let accepted = 0;
  // A clock that moves with the connections, so that a slow machine cannot end the hold.
  jest.spyOn(performance, 'now').mockImplementation(() => accepted);
  const seen = [];
  const server = createServer((request, response) => {
    seen.push({ accepted, heldMs: heldForMs(request) });
    response.end();
  });
  server.on('connection', () => (accepted += 1));
  acceptFirst(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const replies = Array.from({ length: CLIENTS }, () => {
    const socket = connect(server.address().port, '127.0.0.1');
    socket.write('GET / HTTP/1.0\r\n\r\n');
    return once(socket, 'data');
  });
  await Promise.all(replies).finally(() => server.close());

  expect(seen.map((each) => each.accepted)).toEqual(Array(CLIENTS).fill(CLIENTS));
  expect(seen[0].heldMs).toBeGreaterThan(0);
  jest.restoreAllMocks();
});
