import { audit } from '@doorbuster/audit';
import { requireLabClusters } from '@doorbuster/cluster-ops';
import {
  refuse,
  type ActionOutcome,
  type RoomAction,
  type SettingName,
} from '@doorbuster/contracts';
import { parseSetting } from '@doorbuster/platform/admin';
import { readRemedies } from '@doorbuster/redis-patterns';
import { isBug, RefusalException, throwIfRefused } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { LabsService } from '../../labs/labs.service.js';
import { ControlRig } from '../../rig/control-rig.js';
import { FailuresService } from '../../rig/failures.service.js';
import { ChartMarksService } from '../../scenario/chart-marks.service.js';
import { CrowdService } from '../../scenario/crowd.service.js';
import { ShardCapService } from '../../scenario/shard-cap.service.js';
import { SnapshotService } from '../live/snapshot.service.js';
import { PutBackService } from '../undo/put-back.service.js';
import { UndoLog } from '../undo/undo-log.js';
import { FaultsService } from './faults.service.js';
import { describeSwitch } from './outcomes.js';
import { SlotMovesService } from './slot-moves.service.js';

/** These actions are safe on any Redis. All others are allowed only on the stack's own servers. */
const isHarmless = (action: RoomAction): boolean =>
  ['audit', 'switch', 'drop-turn', 'stop-crowd', 'stop-lab', 'reset'].includes(action.type) ||
  (action.type === 'cap' && action.perSecond === null);

/** These write or read the undo log, so they take turns. */
const USES_UNDO_LOG = [
  'set-scene',
  'switch',
  'drop-turn',
  'isolate',
  'move-slots',
  'rebalance',
  'reset',
];

/** Performs an admin's action from the control room, and marks it on the charts. */
@Injectable()
export class ActionsService {
  private readonly mutex = pLimit(1);

  constructor(
    private readonly rig: ControlRig,
    private readonly crowd: CrowdService,
    private readonly cap: ShardCapService,
    private readonly faults: FaultsService,
    private readonly slots: SlotMovesService,
    private readonly labs: LabsService,
    private readonly marks: ChartMarksService,
    private readonly undoLog: UndoLog,
    private readonly putBack: PutBackService,
    private readonly snapshots: SnapshotService,
    private readonly failures: FailuresService,
  ) {}

  async perform(action: RoomAction): Promise<ActionOutcome> {
    if (this.labs.running && action.type !== 'reset' && action.type !== 'stop-lab') {
      const detail = `The lab ${this.labs.running} is running, and this would distort its figures`;
      throw new RefusalException(refuse('conflict', detail));
    }
    try {
      if (!isHarmless(action)) await requireLabClusters(Object.values(this.rig.admins));
      const outcome = await (USES_UNDO_LOG.includes(action.type)
        ? this.mutex(() => this.dispatch(action))
        : this.dispatch(action));
      return typeof outcome === 'string' ? { message: outcome } : outcome;
    } catch (error) {
      // To fetch, a server that does not answer is a TypeError.
      const isFault = isBug(error) && (error as Error).message !== 'fetch failed';
      if (error instanceof RefusalException || isFault) throw error;
      // For example, "The cluster has no spare node". The admin may see this, and can act on it.
      throw new RefusalException(refuse('conflict', await this.failures.explain(error)));
    }
  }

  private async dispatch(action: RoomAction): Promise<string | ActionOutcome> {
    switch (action.type) {
      case 'set-scene':
        await this.changeSettings(Object.keys(readRemedies) as SettingName[], 'off');
        this.snapshots.restartGuide();
        return this.setCap(action.cap, 'Scene set');
      case 'start-crowd': {
        const { product, share, rate, seconds } = action;
        await this.crowd.start({ product, share, rate, seconds });
        this.labs.ended = null;
        return this.marked('Crowd sent');
      }
      case 'stop-crowd':
        await this.crowd.stop();
        return this.marked('Crowd stopped');
      case 'switch': {
        const { name, text } = throwIfRefused(parseSetting(action.name, action.on ? 'on' : 'off'));
        await this.changeSettings([name], text);
        return this.marked(describeSwitch(name, text));
      }
      case 'drop-turn':
        await this.changeSettings(['dropTurnSeconds'], String(action.seconds));
        return this.marked(`Turns of ${action.seconds} s`);
      case 'cap':
        return this.setCap(
          action.perSecond,
          action.perSecond ? `Cap ${action.perSecond}/s` : 'Cap lifted',
        );
      case 'node':
        return this.faults.node(action);
      case 'service':
        return this.faults.service(action);
      case 'isolate':
        return this.slots.isolate(action.key);
      case 'move-slots':
        return this.slots.range(action);
      case 'rebalance':
        return this.slots.rebalance(action);
      case 'audit':
        return this.audit();
      case 'stop-lab':
        if (!this.labs.running) return 'No lab is running';
        await this.labs.stop();
        return this.marked('Lab stopped');
      case 'reset': {
        const outcome = await this.putBack.run();
        this.snapshots.restartGuide();
        if (outcome.done?.length) this.marks.add(outcome.message);
        return outcome;
      }
    }
  }

  private async setCap(perSecond: number | null, mark: string): Promise<ActionOutcome> {
    const uncapped = await this.cap.set(perSecond);
    const notDone = uncapped.map((name) => `${name} does not answer, and is capped when it does`);
    return { message: this.marked(mark), notDone };
  }

  private async audit(): Promise<ActionOutcome> {
    const { passed, breaches, orders } = await audit(this.rig.auditUrl, { state: this.rig.state });
    const counts = Object.entries(orders).map(([status, count]) => `${count} ${status}`);
    return {
      message: `${this.marked(`Audit ${passed ? 'passed' : 'failed'}`)}. Orders: ${counts.join(', ')}`,
      breaches: breaches.map(({ rule, detail }) => `${rule}: ${detail}`),
    };
  }

  private async changeSettings(names: SettingName[], wanted: string): Promise<void> {
    await this.undoLog.rememberSettings(names);
    for (const { name, value, overridden } of await this.rig.platform.settings()) {
      if (names.includes(name) && (overridden || value !== wanted))
        await this.rig.platform.set(name, wanted);
    }
  }

  private marked(text: string): string {
    this.marks.add(text);
    return text;
  }
}
