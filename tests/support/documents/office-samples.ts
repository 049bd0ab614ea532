import { OTHER_SAMPLES } from './other-samples';
import { SHEET_SAMPLES } from './sheet-samples';
import { TEXT_SAMPLES } from './text-samples';

export const OFFICE_SAMPLES = [...SHEET_SAMPLES, ...TEXT_SAMPLES, ...OTHER_SAMPLES];
