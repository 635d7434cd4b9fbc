import {
  refuse,
  type EndedLab,
  type Figures,
  type LabEvent,
  type Refusal,
} from '@doorbuster/contracts';
import { spokenName } from '@doorbuster/formatting';
import { HOLD_SECONDS, runLab, type FoundLab, type RunValues } from '@doorbuster/lab-runner';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { ControlRig } from '../rig/control-rig.js';
import { FailuresService } from '../rig/failures.service.js';
import { ChartMarksService } from '../scenario/chart-marks.service.js';
import { CrowdService } from '../scenario/crowd.service.js';
import { ShardCapService } from '../scenario/shard-cap.service.js';
import { SavedRunsService } from './saved-runs.service.js';

export interface LabRunRequest {
  lab: FoundLab;
  options: RunValues;
  step?: boolean;
}

type LastEvent = Extract<LabEvent, { type: 'result' | 'error' }>;

export interface LabRun {
  lab: string;
  /** Resolves when the lab's changes are undone. It never rejects: a failure is the last event. */
  ended: Promise<void>;
  stopping: AbortController;
}

const STOPPED = new Error('It was stopped in the control room');

/** Runs one lab at a time, since labs switch settings and cap shards for the whole shop. */
@Injectable()
export class LabsService implements OnModuleDestroy {
  progress: string | null = null;
  ended: EndedLab | null = null;
  private current?: LabRun;
  private held?: { release: AbortController; timer: NodeJS.Timeout };

  constructor(
    private readonly rig: ControlRig,
    private readonly failures: FailuresService,
    private readonly saved: SavedRunsService,
    private readonly crowd: CrowdService,
    private readonly cap: ShardCapService,
    private readonly marks: ChartMarksService,
  ) {}

  /** The name of the lab that is running. */
  get running(): string | null {
    return this.current?.lab ?? null;
  }

  async start(
    order: LabRunRequest,
    stopping: AbortController,
    send: (event: LabEvent) => void,
  ): Promise<LabRun | Refusal<'conflict'>> {
    // A user who presses Ctrl-C and starts again waits for the clean-up, and is not refused.
    if (this.current?.stopping.signal.aborted) await this.current.ended;
    if (this.current) {
      return refuse(
        'conflict',
        `The lab ${this.current.lab} is running, and only one can run at a time`,
      );
    }
    [this.progress, this.ended] = ['Starting', null];
    const follow = (event: LabEvent): void => {
      if ('message' in event) this.progress = event.message;
      send(event);
    };
    const ended = this.run(order, stopping.signal, follow).then((last) => {
      this.next();
      [this.current, this.progress] = [undefined, null];
      this.ended = { lab: order.lab.name, at: Date.now(), ...outcomeOf(last, stopping.signal) };
      send(last);
    });
    return (this.current = { lab: order.lab.name, ended, stopping });
  }

  /** Releases the variant that `--step` is holding. Returns false if there is none. */
  next(): boolean {
    const { held } = this;
    this.held = undefined;
    clearTimeout(held?.timer);
    held?.release.abort();
    return held !== undefined;
  }

  async stop(why = STOPPED): Promise<void> {
    this.current?.stopping.abort(why);
    await this.current?.ended;
  }

  onModuleDestroy(): Promise<void> {
    return this.stop(new Error('Control is stopping'));
  }

  private async run(
    { lab, options, step }: LabRunRequest,
    signal: AbortSignal,
    send: (event: LabEvent) => void,
  ): Promise<LastEvent> {
    try {
      // The control room's load and cap would distort the lab's figures.
      await Promise.all([this.crowd.stop(), this.cap.set(null)]);
      this.marks.add(`Lab ${lab.name}`);
      const progress = (message: string): void => send({ type: 'progress', message });
      const hold = step ? (figures: Figures) => this.hold(figures, send) : undefined;
      const result = await runLab(lab, options, this.rig, { signal, progress, hold });
      return { type: 'result', result, savedAs: await this.saved.save(result) };
    } catch (error) {
      const cause = (signal.aborted ? signal.reason : error) as Error;
      const explained = await this.failures.explain(cause, `The lab ${lab.name} ended early`);
      return { type: 'error', message: `The lab ended early. ${explained}` };
    }
  }

  private hold(figures: Figures, send: (event: LabEvent) => void): AbortSignal {
    const release = new AbortController();
    this.held = { release, timer: setTimeout(() => this.next(), HOLD_SECONDS * 1000) };
    const message = `Holding ${spokenName(figures.variants[0]!.name)} under load`;
    this.marks.add(message);
    send({ type: 'holding', message, figures });
    return release.signal;
  }
}

function outcomeOf(last: LastEvent, signal: AbortSignal): Pick<EndedLab, 'outcome' | 'cause'> {
  if (last.type === 'result') return { outcome: last.result.verdict };
  return signal.aborted ? { outcome: 'stopped' } : { outcome: 'ended-early', cause: last.message };
}
