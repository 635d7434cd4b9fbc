import { describeIssues, type RpcMethod } from '@doorbuster/contracts';
import { Injectable, UseGuards, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import { SpanKind } from '@opentelemetry/api';
import { Observable } from 'rxjs';
import { Config } from '../config.js';
import { isBug } from '../errors.js';
import { secretCheck } from '../secrets.js';
import { inSpan } from '../tracing/spans.js';
import { tracer } from '../tracing/tracer.js';
import { Deadline } from './deadline.js';
import { MAX_CALLS_A_BATCH, rpcStep, type Answer, type Batch } from './wire.js';

/** Services trust what a call says of who is asking, so only a holder of the token may call. */
@Injectable()
class ServiceTokenGuard implements CanActivate {
  private readonly isServiceToken: (guess: unknown) => boolean;

  constructor(config: Config) {
    this.isServiceToken = secretCheck(config.env.SERVICE_TOKEN);
  }

  canActivate(context: ExecutionContext): boolean {
    const batch = context.switchToRpc().getData<Partial<Batch> | null>();
    return (
      this.isServiceToken(batch?.token) &&
      Array.isArray(batch?.calls) &&
      batch.calls.length <= MAX_CALLS_A_BATCH
    );
  }
}

type Handler<Input, Reply> = (input: Input, deadline: Deadline) => Reply | Promise<Reply>;

/**
 * Makes a controller method the handler of an RPC method: a `@MessagePattern` that checks each input
 * of a batch and calls the method once for each. The compiler checks it against the contract.
 */
export function Answers<Input, Reply>(method: RpcMethod<Input, Reply>) {
  return <Method extends Handler<Input, Reply>>(
    target: object,
    name: string,
    descriptor: TypedPropertyDescriptor<Method>,
  ): void => {
    const handle = descriptor.value!;
    const step = rpcStep(method.pattern, SpanKind.SERVER);
    function handleBatch(this: object, { calls }: Batch): Observable<Answer[]> {
      const answer = async ([input, leftMs]: Batch['calls'][number]): Promise<Reply> => {
        const { data, error } = method.input.safeParse(input);
        if (error) throw new TypeError(`Wrong input: ${describeIssues(error.issues)}`);
        return handle.call(this, data, new Deadline(leftMs));
      };
      if (!tracer) return answerEach(calls, answer);
      return answerEach(calls, (call) => inSpan(step, call[2], () => answer(call)));
    }
    descriptor.value = handleBatch as unknown as Method;
    MessagePattern(method.pattern)(target, name, descriptor);
    UseGuards(ServiceTokenGuard)(target, name, descriptor);
  };
}

function answerEach<Call>(
  calls: Call[],
  answer: (call: Call) => Promise<unknown>,
): Observable<Answer[]> {
  return new Observable((stream) => {
    let unanswered = calls.length;
    let finished: Answer[] = [];
    const flush = (): void => {
      stream.next(finished);
      unanswered -= finished.length;
      finished = [];
      if (unanswered === 0) stream.complete();
    };
    const finish = (result: Answer): void => {
      if (finished.push(result) === 1) setImmediate(flush);
    };
    if (calls.length === 0) stream.complete();
    calls.forEach((call, index) => {
      answer(call).then(
        (reply) => finish([index, reply]),
        (error: unknown) => {
          // The caller logs it, beside the request that met it.
          const bug = isBug(error);
          const message = String(error instanceof Error ? error[bug ? 'stack' : 'message'] : error);
          finish([index, null, { message, bug }]);
        },
      );
    });
  });
}
