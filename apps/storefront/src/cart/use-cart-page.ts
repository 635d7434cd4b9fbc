/**
 * The state of the cart page, which orders exactly what it shows. A quantity stays on the screen
 * as a draft from the first keystroke until it is saved, also when it is invalid or its save fails.
 */
import type { Cart, Line } from '@doorbuster/contracts';
import type { UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';
import { useLocation } from 'wouter';
import { useCheckout, type Checkout } from '../api/checkout';
import type { ApiError } from '../api/http';
import { parseQuantity } from '../parts/quantity';
import { change, containsLine, type Change } from './edits';
import { useCart, useCartEdit } from './use-cart';
import { useRestock } from './use-restock';

interface Draft {
  productId: number;
  typed: string;
}

/** Its quantity is what was typed, or 0 while that is invalid. */
export type ShownLine = Line & { typed: string; isValid: boolean };

export interface CartPageState {
  cart: UseQueryResult<Cart>;
  lines: ShownLine[];
  checkout: Checkout;
  editError: ApiError | null;
  isPlacing: boolean;
  /**
   * The last click on "Place order" ordered nothing, because the saved cart was not the one shown.
   */
  wasOutdated: boolean;
  type: (productId: number, typed: string) => void;
  commit: (productId: number, typed: string) => void;
  accept: (changes: Change[]) => void;
  placeOrder: () => void;
}

export function useCartPage(): CartPageState {
  const [, navigate] = useLocation();
  const cart = useCart({ refetchOnMount: true });
  const edit = useCartEdit();
  const checkout = useCheckout();
  useRestock(checkout);
  const [drafts, setDrafts] = useState<Draft[]>([]);
  const [lastCheck, setLastCheck] = useState<'running' | 'outdated'>();

  const lines = (cart.data?.items ?? []).map((line) => {
    const draft = drafts.find(({ productId }) => productId === line.productId);
    const typed = draft?.typed ?? String(line.quantity);
    const quantity = parseQuantity(typed, 0);
    return { ...line, typed, quantity: quantity ?? 0, isValid: quantity !== undefined };
  });

  function type(productId: number, typed: string): Draft {
    const draft = { productId, typed };
    setDrafts((all) => [...all.filter((other) => other.productId !== productId), draft]);
    return draft;
  }

  /** Returns undefined if it fails. The page then shows `editError`. */
  async function save(saving: Draft[]): Promise<Cart | undefined> {
    const changes = saving.flatMap(({ productId, typed }) => {
      const quantity = parseQuantity(typed, 0);
      return quantity === undefined ? [] : { productId, quantity };
    });
    const saved = await edit.mutateAsync(change(changes)).catch(() => undefined);
    if (saved) setDrafts((all) => all.filter((draft) => !saving.includes(draft)));
    return saved;
  }

  async function placeOrder(): Promise<void> {
    setLastCheck('running');
    const saved = drafts.length > 0 || edit.isPending ? await save(drafts) : cart.data;
    const isOutdated = saved && !holdsExactly(saved, lines);
    setLastCheck(isOutdated ? 'outdated' : undefined);
    if (!saved || isOutdated) return;
    checkout.mutate(saved.revision, { onSuccess: () => navigate('/orders') });
  }

  return {
    cart,
    lines,
    checkout,
    editError: edit.error,
    isPlacing: lastCheck === 'running' || checkout.isPending,
    wasOutdated: lastCheck === 'outdated',
    type,
    commit: (productId, typed) => void save([type(productId, typed)]),
    accept: (changes) => edit.mutate(change(changes)),
    placeOrder: () => void placeOrder(),
  };
}

function holdsExactly({ items }: Cart, shown: Line[]): boolean {
  const wanted = shown.filter(({ quantity }) => quantity > 0);
  return wanted.length === items.length && wanted.every((line) => containsLine(items, line));
}
