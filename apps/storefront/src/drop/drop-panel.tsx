import type { Drop, Product, ProductPageData } from '@doorbuster/contracts';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { useAccount } from '../api/account';
import { count, dateAndTime, duration } from '../format';
import { GRACE_MS } from '../live/facts';
import { clockOffsetMs, useLive } from '../live/live';
import { SignInForm } from '../parts/sign-in';
import { Failure, Title } from '../parts/states';
import { BuyNow, OrderOutcome, PurchaseProblem } from './buy';
import './drop.css';
import { progressOf, type Answer, type Stage } from './progress';
import { useAskWhenDue, usePlace, type Place } from './use-place';
import { usePurchase } from './use-purchase';
import { wordingOf } from './wording';

const TICK_MS = 250;
const VISITOR: Answer = { state: 'not-in-line', askedAtMs: 0 };

interface Props {
  product: Product;
  rules: NonNullable<ProductPageData['drop']>;
  /** Undefined while the event stream does not deliver it. */
  drop: Drop | undefined;
}

/** Takes a shopper from the countdown, through the line, to an order. */
export function DropPanel(props: Props): ReactNode {
  useLive('showsLine', true);
  const { data: account, error } = useAccount();
  const [isLate, setLate] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setLate(true), GRACE_MS);
    return () => clearTimeout(timer);
  }, []);
  // If the account cannot be read, the panel offers to sign in.
  const isLoading = (!props.drop && !isLate) || (account === undefined && !error);
  return (
    <AccountPanel key={account?.id} {...props} accountId={account?.id} isLoading={isLoading} />
  );
}

function AccountPanel(props: Props & { accountId?: number; isLoading: boolean }): ReactNode {
  const { product, rules, drop, accountId, isLoading } = props;
  const nowMs = useNow();
  const place = usePlace(product.id, drop);
  const purchase = usePurchase({
    accountId,
    productId: product.id,
    wasAdmitted: place.answer?.state === 'admitted' || place.answer?.state === 'expired',
    onSettled: () => place.ask('GET'), // An order can shorten the turn.
  });
  const { stage, question } = progressOf({
    drop: isLoading ? 'loading' : (drop ?? 'unknown'),
    answer: accountId ? place.answer : VISITOR,
    unitsLeft: rules.perAccountLimit - purchase.unitsBought,
    nowMs,
  });
  useAskWhenDue(place, question, drop?.waiting);

  // A button that was pressed often disappears. The keyboard then goes on from this panel.
  const panel = useRef<HTMLElement>(null);
  const { heading, detail, tone, title } = wordingOf(stage, drop);
  const [order] = purchase.orders;
  return (
    <section
      ref={panel}
      className="panel stack drop-panel"
      aria-label="The drop"
      data-tone={tone}
      tabIndex={-1}
      onClick={({ target }) => {
        if ((target as Element).matches('button.button:not(form *)')) panel.current!.focus();
      }}
    >
      <Title>{title ? `${title} · ${product.name}` : product.name}</Title>
      <h2 aria-live={stage.name === 'turn' ? 'assertive' : 'polite'}>{heading}</h2>
      <BigFigure stage={stage} drop={drop} nowMs={nowMs} />
      <p>{detail}</p>
      {stage.name === 'turn' ? (
        <BuyNow product={product} max={stage.maxQuantity} purchase={purchase} />
      ) : (
        <Join stage={stage} place={place} isSignedIn={!!accountId} onJoin={purchase.clearError} />
      )}
      <Failure error={place.error} />
      <PurchaseProblem purchase={purchase} />
      <div role="status">{order && <OrderOutcome order={order} />}</div>
      <small className="muted">
        Limit: {count(rules.perAccountLimit)} per account · Opening: {dateAndTime(rules.opensAt)}
      </small>
    </section>
  );
}

/** `Date.now()` goes on while a phone sleeps. `performance.now()` and counted ticks may not. */
function useNow(): number {
  const [nowMs, setNowMs] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNowMs(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return nowMs;
}

function BigFigure({
  stage,
  drop,
  nowMs,
}: {
  stage: Stage;
  drop?: Drop;
  nowMs: number;
}): ReactNode {
  const serverNowMs = nowMs + clockOffsetMs.use();
  const figure = (label: string, value: string, role?: 'timer'): ReactNode => (
    <p className="big-figure" role={role}>
      <span className="muted">{label}</span> <b>{value}</b>
    </p>
  );
  if (stage.name === 'waiting') return figure('Your place', count(stage.position));
  if (stage.name === 'turn')
    return figure('Time left', duration(Math.floor(stage.leftMs / 1000)), 'timer');
  if (drop?.state !== 'scheduled') return null;
  const seconds = Math.max(0, Math.ceil((Date.parse(drop.opensAt) - serverNowMs) / 1000));
  return figure('Opens in', duration(seconds), 'timer');
}

const JOIN_LABELS: Partial<Record<Stage['name'], string>> = {
  'not-in-line': 'Join the line',
  expired: 'Join again',
  unknown: 'Join the line',
};

function Join(props: {
  stage: Stage;
  place: Place;
  isSignedIn: boolean;
  onJoin: () => void;
}): ReactNode {
  const { stage, place, isSignedIn, onJoin } = props;
  const [isSigningIn, setSigningIn] = useState(false);
  const joinLabel = JOIN_LABELS[stage.name];
  if (!joinLabel) return null;
  if (isSigningIn) return <SignInForm heading="h2" purpose="join the line" />;

  const onlyLooks = stage.name === 'unknown' && place.answer?.state !== 'not-in-line';
  const act = (): void => {
    if (!isSignedIn) return setSigningIn(true);
    if (!onlyLooks) onJoin();
    place.ask(onlyLooks ? 'GET' : 'POST');
  };
  return (
    <div className="buy">
      <button className="button primary" disabled={place.isAsking} onClick={act}>
        {!isSignedIn ? 'Sign in to join' : onlyLooks ? 'Check whether it is my turn' : joinLabel}
      </button>
    </div>
  );
}
