import { cartRpc, type Cart, type LineEdit, type Refusal } from '@doorbuster/contracts';
import { Answers, Deadline } from '@doorbuster/service-kit';
import { Controller } from '@nestjs/common';
import { Carts } from './carts.js';
import { EditCart } from './edit-cart.js';

@Controller()
export class CartController {
  constructor(
    private readonly carts: Carts,
    private readonly editing: EditCart,
  ) {}

  @Answers(cartRpc.read)
  read(accountId: number): Promise<Cart> {
    return this.carts.read(accountId);
  }

  @Answers(cartRpc.edit)
  edit(edit: LineEdit, deadline: Deadline): Promise<Cart | Refusal> {
    return this.editing.edit(edit, deadline);
  }
}
