import { dropsRpc, type Drop, type Refusal, type RpcInput } from '@doorbuster/contracts';
import { RpcContext, type RpcHandlers } from '@doorbuster/service-kit';
import { Controller } from '@nestjs/common';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import { DropDirectory } from './drop-directory.js';
import { DropsService } from './drops.service.js';

@Controller()
export class DropsController implements RpcHandlers<typeof dropsRpc> {
  constructor(
    private readonly directory: DropDirectory,
    private readonly drops: DropsService,
  ) {}

  @MessagePattern(dropsRpc.list.pattern)
  list(): Promise<Drop[]> {
    return this.directory.read();
  }

  @MessagePattern(dropsRpc.set.pattern)
  set(
    @Payload({ schema: dropsRpc.set.input }) { productId, ...rules }: RpcInput<typeof dropsRpc.set>,
    @Ctx() { deadline }: RpcContext,
  ): Promise<Drop | Refusal> {
    return this.drops.set(productId, rules, deadline);
  }

  @MessagePattern(dropsRpc.remove.pattern)
  async remove(@Payload({ schema: dropsRpc.remove.input }) productId: number): Promise<null> {
    await this.drops.remove(productId);
    return null;
  }
}
