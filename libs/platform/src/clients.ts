/** Inject one of these to call that service: `await this.catalog.get(id, deadline)`. */
import {
  authRpc,
  cartRpc,
  catalogRpc,
  checkoutRpc,
  dropsRpc,
  notificationRpc,
  paymentRpc,
  rankingRpc,
} from '@doorbuster/contracts';
import { TypedClient } from '@doorbuster/service-kit';

export class AuthClient extends TypedClient(authRpc) {}
export class CartClient extends TypedClient(cartRpc) {}
export class CatalogClient extends TypedClient(catalogRpc) {}
export class CheckoutClient extends TypedClient(checkoutRpc) {}
export class DropsClient extends TypedClient(dropsRpc) {}
export class NotificationClient extends TypedClient(notificationRpc) {}
export class PaymentClient extends TypedClient(paymentRpc) {}
export class RankingClient extends TypedClient(rankingRpc) {}
