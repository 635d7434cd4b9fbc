import type { ScenarioBenchmark } from '../bench.js';
import { cachePeers } from './cache-peers.js';
import { crowds } from './crowds/benchmark.js';
import { drop } from './drop/benchmark.js';
import { largeFiles } from './large-files/benchmark.js';
import { loneRequest } from './lone-request.js';
import { overload } from './overload.js';
import { soak } from './soak/benchmark.js';
import { tenTimes } from './ten-times/benchmark.js';

export const scenarios: Record<string, ScenarioBenchmark> = {
  'lone-request': loneRequest,
  overload,
  crowds,
  drop,
  'ten-times': tenTimes,
  soak,
  'cache-peers': cachePeers,
  'large-files': largeFiles,
};
