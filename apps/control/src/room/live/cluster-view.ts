import { cannotSave, loadBetween, openSlotsOf, readLoad } from '@doorbuster/cluster-ops';
import type { ClusterAdmin, ClusterNode, NodeLoad } from '@doorbuster/cluster-ops';
import type { RoomNode } from '@doorbuster/contracts';
import { Probes } from './probes.js';

const JUST_RESTARTED_SECONDS = 10;

type Condition = Pick<RoomNode, 'hasJustRestarted' | 'cannotSave' | 'openSlots'>;

/** One cluster's nodes and their load, from CLUSTER NODES and INFO, which do not count as load. */
export class ClusterView {
  private readonly topology = new Probes<ClusterNode[]>();
  private readonly loads = new Probes<NodeLoad>();
  private readonly conditions = new Probes<Condition>(900);

  constructor(private readonly admin: ClusterAdmin) {}

  async read(): Promise<RoomNode[]> {
    const nodes = (await this.topology.latest('nodes', () => this.admin.topology())) ?? [];
    const describe = async (node: ClusterNode): Promise<RoomNode> => {
      const { name, address, role, slots } = node;
      const [{ latest, earlier }, condition] = await Promise.all([
        this.loads.read(address, () => readLoad(this.admin, node)),
        this.conditions.latest(address, () => this.readCondition(node)),
      ]);
      return {
        ...{ name, address, role, slots },
        ...(condition ?? { hasJustRestarted: false, cannotSave: false, openSlots: [] }),
        follows: nodes.find(({ id }) => id === node.primaryId)?.address ?? null,
        answers: latest !== undefined,
        load: latest && earlier ? ratesOf(loadBetween(earlier.value, latest.value)) : null,
      };
    };
    return Promise.all(nodes.map(describe));
  }

  private async readCondition(node: ClusterNode): Promise<Condition> {
    const [info, self, hasFailedToSave] = await Promise.all([
      this.admin.node(node).info('server'),
      this.admin.describe(node),
      cannotSave(this.admin, node),
    ]);
    const upSeconds = Number(/^uptime_in_seconds:(\d+)/m.exec(info)?.[1]);
    // Redis counts whole seconds.
    const hasJustRestarted = upSeconds + 1 < Math.min(JUST_RESTARTED_SECONDS, process.uptime());
    return { hasJustRestarted, cannotSave: hasFailedToSave, openSlots: openSlotsOf(self) };
  }
}

function ratesOf(load: NodeLoad): RoomNode['load'] {
  return {
    commandsPerSecond: (load.commands / load.timeMs) * 1000,
    cpu: load.cpuMs / load.timeMs,
    evictionsPerSecond: (load.evictions / load.timeMs) * 1000,
    memoryBytes: load.memoryBytes,
    maxMemoryBytes: load.maxMemoryBytes,
  };
}
