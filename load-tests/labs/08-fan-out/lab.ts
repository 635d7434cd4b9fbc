import { ownerOf, type ClusterNode } from '@doorbuster/cluster-ops';
import { numberSetting } from '@doorbuster/contracts';
import { total } from '@doorbuster/diagnosis';
import type { Lab, LabContext } from '@doorbuster/lab-runner';
import { keySlot } from '@doorbuster/redis-patterns';
import { watchBus } from './bus.js';
import { transports } from './transports.js';
import { judge, tell, type Metrics, type Options } from './verdict.js';

export default {
  summary: 'Classic pub/sub loads every node, and a disconnected subscriber misses messages',
  options: {
    messages: numberSetting(
      { min: 10, max: 10_000 },
      400,
      'Messages before, and after, the disconnect',
    ),
    away: numberSetting(
      { min: 1, max: 10_000 },
      100,
      'Messages while the subscriber is disconnected',
    ),
    capacity: numberSetting({ min: 20, max: 10_000 }, 200, 'Messages that the inbox holds'),
  },
  variants: {
    classic: { summary: 'PUBLISH and SUBSCRIBE' },
    sharded: { summary: 'SPUBLISH and SSUBSCRIBE' },
    inbox: { summary: 'A capped Stream to catch up from, and SPUBLISH as the wake-up signal' },
  },
  headline: ['busPerMessage', 'missed'],
  metrics: {
    busMessages: { section: 'Cluster bus', label: 'copies received', bars: 'bus' },
    busPerMessage: { section: 'Cluster bus', label: 'copies per message' },
    published: { section: 'Subscriber', label: 'published' },
    received: { section: 'Subscriber', label: 'received' },
    missed: { section: 'Subscriber', label: 'missed', alarmAbove: 0 },
    gapsReported: { section: 'Subscriber', label: 'gaps reported' },
    outOfTurn: {
      section: 'Subscriber',
      label: 'repeated or late',
      alarmAbove: 0,
      onlyIfAlarming: true,
    },
  },
  judge,
  tell,

  async prepare(context, options) {
    const { messages, away } = options;
    const nodes = (await context.rig.admins.state.topology()).filter(({ failed }) => !failed);
    // The client knows who owns which slot once it has had an answer.
    await context.rig.state.ping();
    return {
      scene: {
        Load: `${messages} messages, ${away} while the subscriber is disconnected, then ${messages} more`,
        Cluster: `state, ${nodes.length} nodes`,
      },
      measure: (variant) => measure(context, nodes, variant, options),
    };
  },
} satisfies Lab<Options, Metrics>;

async function measure(
  context: LabContext,
  nodes: ClusterNode[],
  variant: string,
  { messages, away, capacity }: Options,
): Promise<Metrics> {
  const { state, admins } = context.rig;
  const received: number[] = [];
  let gapsReported = 0;
  let published = 0;
  const transport = transports[variant]!(
    state,
    { receive: (message) => received.push(Number(message)), onGap: () => (gapsReported += 1) },
    capacity,
  );
  context.defer(() => Promise.all(transport.keys.map((key) => state.unlink(key))));

  const publish = async (count: number): Promise<void> => {
    for (let left = count; left > 0; left--) {
      context.signal.throwIfAborted();
      await transport.publish(String(++published));
    }
  };
  const subscribeAndPublish = (): Promise<void> =>
    context.scope(async () => {
      const connection = admins.state.connect(ownerOf(nodes, keySlot(transport.channel))!);
      // A connection that is closing can still bring a message.
      context.defer(() => connection.removeAllListeners(transport.event).disconnect());
      await transport.subscribe(connection);
      await publish(messages);
      await context.until('the last message to arrive', () => received.includes(published));
    });

  const bus = await watchBus(context, nodes);
  context.progress('publishing');
  await subscribeAndPublish();
  await publish(away);
  await subscribeAndPublish();

  const busMessages = await bus.end();
  return {
    busMessages,
    busPerMessage: total(busMessages) / published,
    published,
    received: received.length,
    missed: published - new Set(received).size,
    gapsReported,
    outOfTurn: received.filter((number, index) => number <= (received[index - 1] ?? 0)).length,
  };
}
