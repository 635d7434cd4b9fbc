/**
 * The people. They run here instead of in k6, because thousands of them wait at once and share one
 * figure, and k6's users share nothing.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { sendSteadily, type LabContext } from '@doorbuster/lab-runner';
import { randomAt } from '../../lib/traffic/crowd.js';
import type { DropApi } from './drop-api.js';
import type { DropEvents } from './drop-events.js';
import type { Options } from './options.js';

const ASK_AGAIN_MS = 500;

interface Person {
  token: string;
  wants: number;
  showsUp: boolean;
  /** Who is quick after the opening has nothing to do with who joined early. */
  slowness: number;
}

export class People {
  /** From the opening until each person had an order or saw "sold out", shortest first. */
  readonly waitsMs: number[] = [];
  refusedOrders = 0;
  failed = 0;
  /** In the order in which they join. */
  private readonly all: Person[];

  constructor(
    private readonly context: LabContext,
    private readonly api: DropApi,
    tokens: string[],
    private readonly options: Options,
  ) {
    const { seed, limit, noShows } = options;
    this.all = tokens.map((token, index) => ({
      token,
      wants: 1 + Math.floor(randomAt(seed, 0, index) * limit),
      showsUp: randomAt(seed, 1, index) >= noShows / 100,
      slowness: randomAt(seed, 2, index),
    }));
  }

  async join(): Promise<void> {
    await this.arrive(this.all, ({ token }) => this.api.join(token));
  }

  /** With `line`, each person waits for a turn first. */
  async buy(openedAt: number, line?: DropEvents): Promise<void> {
    const present = this.all.filter(({ showsUp }) => showsUp);
    present.sort((a, b) => a.slowness - b.slowness);
    await this.arrive(present, async (person) => {
      await this.buyOnce(person, line);
      this.waitsMs.push(performance.now() - openedAt);
    });
  }

  private async buyOnce({ token, wants }: Person, line?: DropEvents): Promise<void> {
    while (!line || (await this.awaitTurn(token, line))) {
      const { code } = await this.api.buyUpTo(token, wants);
      if (code) this.refusedOrders++;
      if (!code || code === 'sold-out') return;
      // A turn can end while its order is in flight.
      if (!line || code !== 'not-admitted') throw new Error(`An order was refused: ${code}`);
    }
  }

  /** Asks once for the ticket, and again when it is called. Resolves to false at the sell-out. */
  private async awaitTurn(token: string, line: DropEvents): Promise<boolean> {
    for (let ticket = 0, asked = 0; ; asked++) {
      const drop = await line.until((now) => now.state === 'sold-out' || now.admitted >= ticket);
      if (drop.state === 'sold-out') return false;
      if (asked > 1) await sleep(ASK_AGAIN_MS);
      const place = await this.api.join(token);
      if (place.state !== 'waiting') return place.state === 'admitted';
      ticket = place.ticket ?? 0;
    }
  }

  private async arrive(people: Person[], act: (person: Person) => Promise<unknown>): Promise<void> {
    const { signal, shortfalls } = this.context;
    const { rate } = this.options;
    // Half a person less, so that rounding cannot add one.
    const seconds = (people.length - 0.5) / rate;
    const { failed } = await sendSteadily({ signal, shortfalls }, rate, seconds, (index) =>
      act(people[index]!),
    );
    signal.throwIfAborted();
    this.failed += failed;
  }
}
