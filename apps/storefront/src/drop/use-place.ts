import type { Drop, QueuePlace } from '@doorbuster/contracts';
import { useMutation } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useState } from 'react';
import { call, type ApiError } from '../api/http';
import { spreadMs, type Answer, type Question } from './progress';

/** After a failure, pages come back over this time at least. */
const RETRY_SPREAD_MS = 2000;

export interface Place {
  answer?: Answer;
  error: ApiError | null;
  isAsking: boolean;
  /** When the last request was sent. */
  askedAtMs: number;
  ask: (method: Question['method']) => void;
}

/** This account's place in a drop's line. `drop` is undefined while the event stream is down. */
export function usePlace(productId: number, drop: Drop | undefined): Place {
  const [answer, setAnswer] = useState<Answer>();
  const [wasWaiting, setWasWaiting] = useState(false);
  const send = (method: Question['method']): Promise<QueuePlace | undefined> =>
    call<QueuePlace>(method, `/api/drops/${productId}/queue`).catch(undefinedIfNotFound);

  const asking = useMutation({
    mutationFn: async (method: Question['method']): Promise<Answer> => {
      const asked = { askedAtMs: Date.now(), askedDuring: drop };
      // A failover can lose a place without a new epoch. The shopper should not have to notice.
      const place = (await send(method)) ?? (wasWaiting ? await send('POST') : undefined);
      return { ...(place ?? { state: 'not-in-line' }), ...asked };
    },
    onSuccess: (next) => {
      setAnswer(next);
      if (next.state !== 'sold-out') setWasWaiting(next.state === 'waiting');
    },
  });

  return {
    answer,
    error: asking.error,
    isAsking: asking.isPending,
    askedAtMs: asking.submittedAt,
    ask: asking.mutate,
  };
}

function undefinedIfNotFound(error: ApiError): undefined {
  if (error.problem.code !== 'not-found') throw error;
}

/** Asks a question when it is due, and again after a failure. */
export function useAskWhenDue(place: Place, question: Question | undefined, waiting = 0): void {
  // After Redis has lost the line, `waiting` is 0, but the crowd is still there.
  const [crowd, setCrowd] = useState(waiting);
  if (waiting > crowd) setCrowd(waiting);

  const delayMs = useEffectEvent((): number => {
    const { isShared, notBeforeMs } = question!;
    if (place.error) {
      return place.error.retryAfterMs + Math.random() * Math.max(RETRY_SPREAD_MS, spreadMs(crowd));
    }
    return Math.max(0, notBeforeMs - Date.now()) + (isShared ? Math.random() * spreadMs(crowd) : 0);
  });

  const { ask, isAsking, askedAtMs } = place;
  const method = isAsking ? undefined : question?.method;
  useEffect(() => {
    if (!method) return;
    const timer = setTimeout(() => ask(method), delayMs());
    return () => clearTimeout(timer);
  }, [ask, method, question?.isShared, askedAtMs]);
}
