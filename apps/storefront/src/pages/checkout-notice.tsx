/** The outcome of the last click on "Place order". It claims no more than the page knows. */
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { isOutcomeUnknown } from '../api/checkout';
import { lineProblemsOf } from '../cart/line-problems';
import type { CartPageState } from '../cart/use-cart-page';
import { DropRefusal, isDropRefusal } from '../drop/drop-refusal';
import { Failure, Warning } from '../parts/states';

const yourOrders = <Link href="/orders">your orders</Link>;

export function CheckoutNotice({ page }: { page: CartPageState }): ReactNode {
  const { error, isPending, failureCount, variables: revision } = page.checkout;
  if (isPending && failureCount > 0) {
    return (
      <Warning title="Checkout is busy.">Still trying. You will not be charged twice.</Warning>
    );
  }
  if (page.wasOutdated) return <ChangedElsewhere />;
  if (!error) return null;

  const { code, orderId } = error.problem;
  if (isOutcomeUnknown(error)) {
    return (
      <Warning title="We could not tell whether your order went through.">
        {page.cart.isSuccess && page.cart.data.revision === revision ? (
          'Place it again: as long as this cart is unchanged, it is bought only once.'
        ) : (
          <>Look at {yourOrders} before you order the same again.</>
        )}
      </Warning>
    );
  }
  if (typeof orderId === 'number') {
    return (
      <Warning title="That cart has been ordered already.">
        It is order {orderId} in {yourOrders}.
      </Warning>
    );
  }
  if (isDropRefusal(error.problem)) {
    return page.cart.data?.revision === revision && <DropRefusal problem={error.problem} />;
  }
  if (code === 'cart-changed') return <ChangedElsewhere />;
  if (code !== 'sold-out' && code !== 'price-changed') return <Failure error={error} />;
  if (lineProblemsOf(page).length === 0) return null;
  return (
    <Warning
      title={code === 'sold-out' ? 'There is not enough stock left.' : 'A price has changed.'}
    >
      This cart has not been ordered.
    </Warning>
  );
}

function ChangedElsewhere(): ReactNode {
  return (
    <Warning title="Your cart was changed or ordered elsewhere.">
      Check it and {yourOrders} before you order again.
    </Warning>
  );
}
