import { checkoutRpc, type RpcInput, type RpcReply } from '@doorbuster/contracts';
import { Answers, Database, Deadline } from '@doorbuster/service-kit';
import { Controller } from '@nestjs/common';
import { OrderHistory } from './order-history.js';
import { PlaceOrder } from './placing/place-order.js';
import { salesPage } from './sales.js';
import { StockRoom } from './stock-room.js';

type Methods = typeof checkoutRpc;
type Input<Name extends keyof Methods> = RpcInput<Methods[Name]>;
type Reply<Name extends keyof Methods> = Promise<RpcReply<Methods[Name]>>;

@Controller()
export class CheckoutController {
  constructor(
    private readonly placing: PlaceOrder,
    private readonly history: OrderHistory,
    private readonly stockRoom: StockRoom,
    private readonly database: Database,
  ) {}

  @Answers(checkoutRpc.placeOrder)
  placeOrder(request: Input<'placeOrder'>, deadline: Deadline): Reply<'placeOrder'> {
    return this.placing.place(request, deadline);
  }

  @Answers(checkoutRpc.order)
  order({ accountId, id }: Input<'order'>): Reply<'order'> {
    return this.history.find(accountId, id);
  }

  @Answers(checkoutRpc.orders)
  orders({ accountId, ...query }: Input<'orders'>): Reply<'orders'> {
    return this.history.page(accountId, query);
  }

  @Answers(checkoutRpc.stock)
  stock(productId: number): Reply<'stock'> {
    return this.stockRoom.level(productId);
  }

  @Answers(checkoutRpc.setStock)
  setStock({ productId, available }: Input<'setStock'>): Reply<'setStock'> {
    return this.stockRoom.set(productId, available);
  }

  @Answers(checkoutRpc.sales)
  sales({ after, limit }: Input<'sales'>): Reply<'sales'> {
    return salesPage(this.database, after, limit);
  }
}
