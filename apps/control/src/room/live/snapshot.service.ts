/**
 * Takes snapshots of the shop for the control room, by long polling. A snapshot is taken only when
 * a client is waiting, at most three times per second, and all waiting clients share it (single
 * flight).
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Drop, ShopHotKeys, Snapshot } from '@doorbuster/contracts';
import { readHotKeys } from '@doorbuster/lab-runner';
import { DropsClient, LiveSettings, queueStats, type TopicStats } from '@doorbuster/platform';
import { SingleFlight } from '@doorbuster/redis-patterns';
import { Deadline, ServiceRegistry } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { LabsService } from '../../labs/labs.service.js';
import { ControlRig } from '../../rig/control-rig.js';
import { ChartMarksService } from '../../scenario/chart-marks.service.js';
import { CrowdService } from '../../scenario/crowd.service.js';
import { advanceGuide, NOT_STARTED } from '../../scenario/guide-progress.js';
import { describeSwitches } from '../switches.js';
import { ClusterView } from './cluster-view.js';
import { Probes } from './probes.js';
import { ServicesView } from './services-view.js';

/** A rate covers one second, so it is half a second old. With this wait it must stay under one. */
const EVERY_MS = 330;
const KEYS_SHOWN = 5;
const DROPS_TIMEOUT_MS = 2000;

@Injectable()
export class SnapshotService {
  private readonly flight = new SingleFlight<Snapshot>();
  private readonly cache: ClusterView;
  private readonly state: ClusterView;
  private readonly services: ServicesView;
  private readonly hotKeys = new Probes<ShopHotKeys>();
  private readonly queues = new Probes<TopicStats[]>();
  private readonly postgres = new Probes<unknown>(900);
  private readonly drops = new Probes<Drop[]>(500);
  private dueAt = 0;
  private guide = NOT_STARTED;

  constructor(
    private readonly rig: ControlRig,
    private readonly settings: LiveSettings,
    private readonly crowd: CrowdService,
    private readonly labs: LabsService,
    private readonly marks: ChartMarksService,
    private readonly dropsClient: DropsClient,
    services: ServiceRegistry,
  ) {
    this.cache = new ClusterView(rig.admins.cache);
    this.state = new ClusterView(rig.admins.state);
    this.services = new ServicesView(services, rig.database);
  }

  next(): Promise<Snapshot> {
    return this.flight.run('next', async () => {
      await sleep(Math.max(0, this.dueAt - performance.now()));
      this.dueAt = performance.now() + EVERY_MS;
      return this.take();
    });
  }

  restartGuide(): void {
    this.guide = NOT_STARTED;
  }

  private async take(): Promise<Snapshot> {
    const { rig } = this;
    const [cache, state, services, reads, hotKeys, queues, postgres, drops] = await Promise.all([
      this.cache.read(),
      this.state.read(),
      this.services.health(),
      this.services.reads(),
      this.hotKeys.latest('all', () => readHotKeys(rig.platform, rig.cache)),
      this.queues.latest('all', () => queueStats(rig.state)),
      this.postgres.latest('ping', () => rig.database.query('SELECT 1')),
      this.drops.latest('all', () => this.dropsClient.list(null, new Deadline(DROPS_TIMEOUT_MS))),
    ]);
    const [cap, crowd] = [rig.caps.cache ?? null, this.crowd.current];
    this.guide = advanceGuide(this.guide, { cap, crowd, hotKeys: hotKeys ?? null });
    return {
      at: Date.now(),
      clusters: { cache, state },
      reads,
      // These are products' keys. No key of `state`, which may name a session, is ever read here.
      hotKeys: hotKeys ? { ...hotKeys, keys: hotKeys.keys.slice(0, KEYS_SHOWN) } : null,
      queues: queues ?? [],
      services,
      postgresAnswers: postgres !== undefined,
      drops: drops ?? null,
      dropTurnSeconds: this.settings.current.dropTurnSeconds,
      switches: describeSwitches(this.settings.current),
      cap,
      crowd,
      crowdFailure: this.crowd.failure,
      guide: this.guide,
      lab: this.labs.running,
      labProgress: this.labs.progress,
      endedLab: this.labs.ended,
      marks: this.marks.recent,
    };
  }
}
