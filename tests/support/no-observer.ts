import { verdictOn, type Observer } from '../../server/workspace/authors';

/** For a workspace without a history. */
export const NO_OBSERVER: Observer = {
  isCommandExpected: false,
  writers: () => [],
  command: (_author, work) => work(),
  beforeChange: async ({ kind }, _, isCertain) => ({
    by: kind === 'run' ? 'agent' : kind,
    isCertain,
  }),
  afterChange: async () => undefined,
  keepReplaced: async () => undefined,
  onCatchUp: () => () => undefined,
  onScan: async (_, writers) => () => verdictOn(writers),
};
