import { Module } from '@nestjs/common';
import { Backlog } from './backlog.js';

@Module({ providers: [Backlog], exports: [Backlog] })
export class BacklogModule {}
