import type { Survey } from '../bench.js';
import { crowds } from './crowds/survey.js';
import { loneRequest } from './lone-request.js';
import { overload } from './overload.js';
import { soak } from './soak/survey.js';
import { tenTimes } from './ten-times/survey.js';

export const surveys: Record<string, Survey> = {
  'lone-request': loneRequest,
  overload,
  crowds,
  'ten-times': tenTimes,
  soak,
};
