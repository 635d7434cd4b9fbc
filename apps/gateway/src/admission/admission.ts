/**
 * Decides whether a request may go on: is there room for it, who is calling, may they, and have
 * they called too often.
 *
 * It is a Fastify hook rather than a Nest guard. It runs before the body is read, so a refused
 * request costs next to nothing, and when the limiter has a spare token it needs no promise.
 */
import type { IncomingMessage } from 'node:http';
import { refuse, type Refusal } from '@doorbuster/contracts';
import type { Verdict } from '@doorbuster/redis-patterns';
import {
  Config,
  Deadline,
  LiveSettings,
  problemReply,
  RpcClient,
  secretCheck,
  sendProblem,
  Sessions,
} from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest, onRequestHookHandler } from 'fastify';
import { DirectReplies } from '../direct-replies.js';
import { heldForMs } from './accept-first.js';
import type { AccessLevel, AccessRule } from './access.js';
import { BrowseLimit } from './browse-limit.js';
import type { Session } from './caller.js';
import { ClientName } from './client-name.js';
import { isCrossSiteWrite, SIGNED_OUT, tokenOf } from './credentials.js';

/** Every reply starts within two seconds. All hops share this much, and the rest is margin. */
const DEADLINE_MS = 1800;

export const deadlineOf = (request: IncomingMessage): Deadline =>
  new Deadline(DEADLINE_MS - heldForMs(request));

const OVERLOADED = refuse('unavailable', 'The shop is overloaded. Try again shortly');

type Outcome = Refusal | undefined;

@Injectable()
export class Admission {
  private readonly isAdminToken: (guess: unknown) => boolean;

  constructor(
    private readonly clientName: ClientName,
    private readonly direct: DirectReplies,
    private readonly limit: BrowseLimit,
    private readonly rpc: RpcClient,
    private readonly sessions: Sessions,
    private readonly settings: LiveSettings,
    config: Config,
  ) {
    this.isAdminToken = secretCheck(config.env.ADMIN_TOKEN);
  }

  hookFor({ level, waitsFor }: AccessRule): onRequestHookHandler {
    // These count as under way too. Or a burst would all get in before its first call was made.
    let beingAdmitted = 0;
    const uncount = (): void => void (beingAdmitted -= 1);
    return (request, reply, done) => {
      // First of all, so that what is shed costs no other service anything.
      if (
        waitsFor &&
        beingAdmitted + this.rpc.underWay(waitsFor) >= this.settings.current.underWayLimit
      ) {
        return this.direct.send(reply.hijack().raw, problemReply(OVERLOADED));
      }
      // Not thrown: in a flood most replies are refusals, and an Error is costly to make.
      const finish = (refusal: Outcome): void => (refusal ? sendProblem(reply, refusal) : done());
      const outcome = this.admit(level, request, reply);
      if (!(outcome instanceof Promise)) return finish(outcome);
      if (waitsFor) {
        beingAdmitted += 1;
        outcome.then(uncount, uncount);
      }
      outcome.then(finish, done);
    };
  }

  private admit(
    access: AccessLevel,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Outcome | Promise<Outcome> {
    if (isCrossSiteWrite(request))
      return refuse('forbidden', 'Writes from other sites are refused');
    const deadline = deadlineOf(request.raw);
    if (access === 'public') return this.count(request, reply, deadline);

    reply.header('cache-control', 'no-store');
    const token = tokenOf(request);
    if (access === 'admin' && this.isAdminToken(token)) {
      // Not limited, or a low browseLimit would lock the admin out too.
      request.admitted = { client: 'admin', leftMs: deadline.leftMs };
      return undefined;
    }
    return this.identify(token, deadline).then(
      async (session) =>
        (await this.count(request, reply, deadline, session)) ?? checkRights(access, session),
    );
  }

  private async identify(
    token: string | undefined,
    deadline: Deadline,
  ): Promise<Session | undefined> {
    if (!token || this.isAdminToken(token)) return undefined;
    const account = await deadline.within('Checking the session', this.sessions.use(token));
    return account ? { token, account } : undefined;
  }

  private count(
    request: FastifyRequest,
    reply: FastifyReply,
    deadline: Deadline,
    session?: Session,
  ): Outcome | Promise<Outcome> {
    const client = this.clientName.of(request, session?.account);
    if (typeof client !== 'string') return client;
    const conclude = (verdict: Verdict): Outcome => {
      request.admitted = { client, session, leftMs: deadline.leftMs };
      reply.headers(this.limit.addHeaders(verdict, {}));
      return this.limit.refusalOf(verdict);
    };
    const verdict = this.limit.take(client, deadline.leftMs);
    return verdict instanceof Promise ? verdict.then(conclude) : conclude(verdict);
  }
}

function checkRights(access: AccessLevel, session: Session | undefined): Outcome {
  if (access === 'optional') return undefined;
  if (!session) return SIGNED_OUT;
  if (access === 'admin' && session.account.role !== 'admin') {
    return refuse('forbidden', 'This is for admins');
  }
  return undefined;
}
