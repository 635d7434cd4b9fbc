import { Sessions } from '@doorbuster/service-kit';
import { Module } from '@nestjs/common';
import { DirectReplies } from '../direct-replies.js';
import { Admission } from './admission.js';
import { BrowseLimit } from './browse-limit.js';
import { ClientName } from './client-name.js';
import { LoadShedding } from './load-shedding.js';
import { SlowReaders } from './slow-readers.js';
import { TokenScreen } from './token-screen.js';

const shared = [Admission, BrowseLimit, ClientName, DirectReplies, LoadShedding];

@Module({ providers: [...shared, Sessions, SlowReaders, TokenScreen], exports: shared })
export class AdmissionModule {}
