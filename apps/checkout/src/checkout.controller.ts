import { checkoutRpc, type RpcInput, type RpcReply } from '@doorbuster/contracts';
import { Answers, Database, Deadline } from '@doorbuster/service-kit';
import { Controller } from '@nestjs/common';
import { OrderHistory } from './order-history.js';
import { PlaceOrder } from './placing/place-order.js';
import { salesPage } from './sales.js';
import { HeldOrders } from './settling/held-orders.js';
import { StockRoom } from './stock-room.js';

type Methods = typeof checkoutRpc;
type Input<Name extends keyof Methods> = RpcInput<Methods[Name]>;
type Reply<Name extends keyof Methods> = Promise<RpcReply<Methods[Name]>>;

@Controller()
export class CheckoutController {
  constructor(
    private readonly placing: PlaceOrder,
    private readonly history: OrderHistory,
    private readonly held: HeldOrders,
    private readonly stockRoom: StockRoom,
    private readonly database: Database,
  ) {}

  @Answers(checkoutRpc.placeOrder)
  placeOrder(request: Input<'placeOrder'>, deadline: Deadline): Reply<'placeOrder'> {
    return this.placing.place(request, deadline);
  }

  @Answers(checkoutRpc.order)
  order({ accountId, id }: Input<'order'>, deadline: Deadline): Reply<'order'> {
    return this.history.find(accountId, id, deadline);
  }

  @Answers(checkoutRpc.orders)
  orders({ accountId, ...query }: Input<'orders'>, deadline: Deadline): Reply<'orders'> {
    return this.history.page(accountId, query, deadline);
  }

  @Answers(checkoutRpc.heldOrders)
  heldOrders(query: Input<'heldOrders'>): Reply<'heldOrders'> {
    return this.held.page(query);
  }

  @Answers(checkoutRpc.decideHeldOrder)
  decideHeldOrder({ id, decision }: Input<'decideHeldOrder'>): Reply<'decideHeldOrder'> {
    return this.held.decide(id, decision);
  }

  @Answers(checkoutRpc.stock)
  stock(productId: number): Reply<'stock'> {
    return this.stockRoom.level(productId);
  }

  @Answers(checkoutRpc.setStock)
  setStock({ productId, available }: Input<'setStock'>, deadline: Deadline): Reply<'setStock'> {
    return this.stockRoom.set(productId, available, deadline);
  }

  @Answers(checkoutRpc.sales)
  sales({ after, limit }: Input<'sales'>): Reply<'sales'> {
    return salesPage(this.database, after, limit);
  }
}
