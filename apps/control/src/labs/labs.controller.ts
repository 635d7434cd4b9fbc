import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import {
  isRefusal,
  labRequest,
  LABS_PATH,
  refuse,
  sameWord,
  type LabDescription,
  type LabRequest,
} from '@doorbuster/contracts';
import {
  describeLab,
  findLabs,
  loadLab,
  loadLabWithTraffic,
  parseOptions,
  type FoundLab,
} from '@doorbuster/lab-runner';
import { RefusalException, throwIfRefused } from '@doorbuster/service-kit';
import { Body, Controller, Get, Param, Post, Res, UseGuards } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { AdminTokenGuard } from '../access/admin-token.guard.js';
import { LabsService } from './labs.service.js';

/** Node's fetch aborts a reply that sends nothing for five minutes. */
const KEEP_ALIVE_MS = 30_000;

@Controller(LABS_PATH)
export class LabsController {
  constructor(private readonly runner: LabsService) {}

  @Get()
  async list(): Promise<LabDescription[]> {
    const describe = async ({
      name,
      folder,
    }: {
      name: string;
      folder: string;
    }): Promise<LabDescription> => {
      const lab = await loadLab(folder);
      return isRefusal(lab)
        ? { name, summary: lab.detail, variants: [], options: [] }
        : describeLab(lab);
    };
    return Promise.all((await findLabs()).map(describe));
  }

  @Get(':name/chapter')
  async chapter(@Param('name') name: string): Promise<{ markdown: string }> {
    const { folder } = await labNamed(name);
    return { markdown: await readFile(join(folder, 'README.md'), 'utf8') };
  }

  @Post('next')
  @UseGuards(AdminTokenGuard)
  next(): { released: boolean } {
    return { released: this.runner.next() };
  }

  /** Streams one `LabEvent` per line. Unless it is detached, the lab stops if the client disconnects. */
  @Post(':name/runs')
  @UseGuards(AdminTokenGuard)
  async run(
    @Param('name') name: string,
    @Body({ schema: labRequest }) { options: typed, traffic, step, detach }: LabRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const stopping = new AbortController();
    const hangUp = (): void =>
      stopping.abort(new Error('The client that started it has disconnected'));
    if (!detach) reply.raw.once('close', hangUp);

    const named = await labNamed(name);
    const lab = traffic ? throwIfRefused(await loadLabWithTraffic(named, traffic)) : named;
    const owner = traffic && 'A run with --traffic';
    const { values: options } = throwIfRefused(parseOptions(lab.options, typed, owner));

    const events = new PassThrough();
    const run = throwIfRefused(
      await this.runner.start({ lab, options, step }, stopping, (event) => {
        if (!detach) events.write(`${JSON.stringify(event)}\n`);
      }),
    );
    if (detach) return void reply.status(202).send({ lab: run.lab });
    reply.status(201).type('application/x-ndjson').send(events);
    // JSON may start with spaces.
    const keepAlive = setInterval(() => events.write(' '), KEEP_ALIVE_MS);
    await run.ended;
    clearInterval(keepAlive);
    events.end();
  }
}

async function labNamed(name: string): Promise<FoundLab> {
  const labs = await findLabs();
  const found = labs.find((known) => sameWord(known.name, name));
  if (!found) {
    const known = labs.map((each) => each.name).join(', ');
    throw new RefusalException(
      refuse('not-found', `There is no lab "${name}". There are: ${known}`),
    );
  }
  return throwIfRefused(await loadLab(found.folder));
}
