// How a share went, as the redirect's address tells it to the page.
import { extensionOf } from '#protocol/extensions';

/** `missed`: no service worker was active, so the server got the share and kept nothing. */
const OUTCOMES = ['stored', 'refused', 'empty', 'failed', 'missed'] as const;

export interface ShareReport {
  outcome: (typeof OUTCOMES)[number];
  /** The extensions that the policy kept out (U9). "" stands for a name with none. */
  refused: string[];
}

export function shareReportUrl(
  outcome: ShareReport['outcome'],
  refusedNames: string[] = [],
): string {
  const query = new URLSearchParams({ share: outcome });
  for (const extension of new Set(refusedNames.map(extensionOf)))
    query.append('refused', extension);
  return `/?${query}`;
}

export function readShareReport(query: URLSearchParams): ShareReport | undefined {
  const outcome = OUTCOMES.find((known) => known === query.get('share'));
  // Any site can link here, so it must not get to put a sentence of its own on our page.
  const refused = query.getAll('refused').filter((text) => /^(\.[^\s.]{1,16})?$/.test(text));
  return outcome && { outcome, refused };
}
