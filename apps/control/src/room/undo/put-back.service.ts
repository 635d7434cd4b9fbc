import {
  changeCluster,
  CLUSTER_NAMES,
  isDedicated,
  openSlotsOf,
  readLiveNodes,
  requireLabClusters,
  reshard,
  type ClusterName,
} from '@doorbuster/cluster-ops';
import { settingNames, settings, type ActionOutcome } from '@doorbuster/contracts';
import { Injectable } from '@nestjs/common';
import { LabsService } from '../../labs/labs.service.js';
import { ControlRig } from '../../rig/control-rig.js';
import { FailuresService } from '../../rig/failures.service.js';
import { CrowdService } from '../../scenario/crowd.service.js';
import { ShardCapService } from '../../scenario/shard-cap.service.js';
import { describePutBack, describeSwitch, slotCount, type PutBack } from '../actions/outcomes.js';
import { planReturn } from './plan-return.js';
import { UndoLog, type EarlierOwner, type EarlierSetting } from './undo-log.js';

/**
 * "Put everything back". A step that fails does not stop the others, and stays in the undo log, so
 * the next attempt repeats it.
 */
@Injectable()
export class PutBackService {
  constructor(
    private readonly rig: ControlRig,
    private readonly undoLog: UndoLog,
    private readonly labs: LabsService,
    private readonly crowd: CrowdService,
    private readonly cap: ShardCapService,
    private readonly failures: FailuresService,
  ) {}

  async run(): Promise<ActionOutcome> {
    const report: PutBack = { done: [], notDone: [] };
    const attempt = (what: string, step: () => Promise<void>): Promise<unknown> =>
      step().catch(async (error: unknown) =>
        report.notDone.push(`${what}: ${await this.failures.explain(error)}`),
      );

    await this.stopLoad(report);
    await attempt('The switches', async () => {
      for (const setting of await this.undoLog.settings()) {
        await attempt(setting.name, () => this.restoreSetting(setting, report));
      }
    });
    for (const cluster of CLUSTER_NAMES) {
      await attempt(`The slots of ${cluster}`, async () => {
        await this.closeOpenSlots(cluster, report);
        await this.returnSlots(cluster, report);
        await this.noteDedicatedShards(cluster, report);
      });
    }
    return describePutBack(report);
  }

  private async stopLoad({ done }: PutBack): Promise<void> {
    if (this.labs.running) done.push(`Stopped the lab ${this.labs.running}`);
    await this.labs.stop();
    if (this.crowd.current) done.push('Stopped the crowd');
    if (this.rig.caps.cache) done.push('Removed the cap');
    await Promise.all([this.crowd.stop(), this.cap.set(null)]);
  }

  private async restoreSetting(stored: EarlierSetting, { done }: PutBack): Promise<void> {
    // A newer version may no longer have this setting.
    const name = settingNames.find((known) => known === stored.name);
    if (name) {
      const { defaultText } = settings[name];
      const earlier = stored.earlier ?? defaultText;
      if (earlier !== (stored.current ?? defaultText)) {
        await this.rig.platform.set(name, earlier);
        done.push(`${describeSwitch(name, earlier)} again`);
      }
    }
    await this.undoLog.forgetSetting(stored.name);
  }

  private async closeOpenSlots(cluster: ClusterName, { done }: PutBack): Promise<void> {
    const admin = this.rig.admins[cluster];
    const open = new Set((await readLiveNodes(admin)).flatMap(openSlotsOf));
    if (open.size === 0) return;
    // On other servers, the move may belong to a tool that does not take our lock.
    await requireLabClusters([admin]);
    // Every change begins by finishing the interrupted moves.
    await changeCluster(admin, () => Promise.resolve());
    done.push(`Closed ${slotCount(open.size)} that a move had left open in ${cluster}`);
  }

  private async returnSlots(cluster: ClusterName, { done, notDone }: PutBack): Promise<void> {
    const earlier = await this.undoLog.owners(cluster);
    if (earlier.length === 0) return;
    const admin = this.rig.admins[cluster];
    let stranded: EarlierOwner[] = [];
    const { moves } = await reshard(admin, (primaries) => {
      const plan = planReturn(primaries, earlier);
      stranded = plan.stranded;
      return plan.moves;
    });
    for (const { from, to, slots } of moves) {
      done.push(`Moved ${slotCount(slots.length)} from ${from.name} back to ${to.name}`);
    }

    const nodes = await admin.topology();
    for (const shard of earlier) {
      if (stranded.includes(shard)) {
        const member = nodes.find(({ id }) => shard.nodeIds.includes(id));
        const cause = member
          ? `${member.name} is down or is a replica. Try again when it is a primary`
          : 'the earlier owner has left the cluster';
        notDone.push(`${slotCount(shard.slots.length)} of ${cluster}: ${cause}`);
        if (member) continue;
      }
      await this.undoLog.forgetOwners(cluster, shard.slots);
    }
  }

  /** A command may have isolated a key, or a lab that was killed. That is not in the undo log. */
  private async noteDedicatedShards(cluster: ClusterName, { notDone }: PutBack): Promise<void> {
    const nodes = await this.rig.admins[cluster].topology();
    for (const { name, slots } of nodes.filter(isDedicated)) {
      notDone.push(
        `Slot ${slots[0]![0]} is still alone on ${name}. If a command or a lab put it there, ` +
          'run ./doorbuster cluster isolate KEY --undo',
      );
    }
  }
}
