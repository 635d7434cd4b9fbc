import { isolate, planOwners, rebalanceByLoad, rebalanceBySlots } from '@doorbuster/cluster-ops';
import { reshard } from '@doorbuster/cluster-ops';
import type {
  ClusterAdmin,
  ClusterName,
  ClusterNode,
  MoveOptions,
  Progress,
  Resharded,
} from '@doorbuster/cluster-ops';
import { refuse, type ActionOutcome, type RoomAction } from '@doorbuster/contracts';
import { RefusalException } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { ControlRig } from '../../rig/control-rig.js';
import { FailuresService } from '../../rig/failures.service.js';
import { ChartMarksService } from '../../scenario/chart-marks.service.js';
import { UndoLog } from '../undo/undo-log.js';
import { findMember } from './find-member.js';
import { describeMoves, describeRebalance, slotCount } from './outcomes.js';

/** Moves slots, after writing to the undo log where they were. */
@Injectable()
export class SlotMovesService {
  constructor(
    private readonly rig: ControlRig,
    private readonly marks: ChartMarksService,
    private readonly undoLog: UndoLog,
    private readonly failures: FailuresService,
  ) {}

  async isolate(key: string): Promise<ActionOutcome> {
    const result = await this.move('cache', 'Isolated a key', (admin, options) =>
      isolate(admin, key, options),
    );
    return describeMoves(result, 'That key already has a shard of its own');
  }

  async rebalance({ cluster, by }: RoomAction & { type: 'rebalance' }): Promise<ActionOutcome> {
    const rebalance = by === 'load' ? rebalanceByLoad : rebalanceBySlots;
    const result = await this.move(
      cluster,
      `Moved ${cluster} slots by ${by === 'load' ? 'load' : 'count'}`,
      rebalance,
    );
    return describeRebalance(result, await this.rig.admins[cluster].topology());
  }

  async range({
    cluster,
    first,
    last,
    to,
  }: RoomAction & { type: 'move-slots' }): Promise<ActionOutcome> {
    const node = await findMember(this.rig.admins[cluster], cluster, to);
    if (first > last) {
      throw new RefusalException(
        refuse('invalid-request', `Slot ${first} comes after slot ${last}`),
      );
    }
    if (node.role === 'replica') {
      throw new RefusalException(
        refuse('conflict', `${node.name} is a replica, and cannot own slots`),
      );
    }
    const owners = new Map<number, ClusterNode>();
    for (let slot = first; slot <= last; slot++) owners.set(slot, node);
    const result = await this.move(cluster, `Slots to ${node.name}`, (admin, options) =>
      reshard(admin, (primaries) => planOwners(primaries, owners), options),
    );
    return describeMoves(result, `${node.name} already owns those slots`);
  }

  private async move(
    cluster: ClusterName,
    mark: string,
    work: (admin: ClusterAdmin, options: MoveOptions) => Promise<Resharded>,
  ): Promise<Resharded> {
    const admin = this.rig.admins[cluster];
    let moved: Progress | undefined;
    try {
      const result = await work(admin, {
        beforeMoving: async (moves) =>
          this.undoLog.rememberOwners(cluster, moves, await admin.topology()),
        onProgress: (progress) => (moved = progress),
      });
      if (result.moves.length > 0) this.marks.add(mark);
      return result;
    } catch (error) {
      if (!moved) throw error;
      const part = `The move stopped after ${slotCount(moved.slots)} of ${moved.totalSlots}`;
      throw new RefusalException(
        refuse('conflict', `${part}. ${await this.failures.explain(error)}`),
      );
    }
  }
}
