import { Sessions } from '@doorbuster/service-kit';
import { Module } from '@nestjs/common';
import { DirectReplies } from '../direct-replies.js';
import { Admission } from './admission.js';
import { BrowseLimit } from './browse-limit.js';
import { ClientName } from './client-name.js';

const shared = [Admission, BrowseLimit, ClientName, DirectReplies];

@Module({ providers: [...shared, Sessions], exports: shared })
export class AdmissionModule {}
