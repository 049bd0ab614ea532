import type { Refused } from '$lib/sync/view';
import { shareReportUrl } from '../share-report';

export interface Share {
  text: string;
  files: File[];
}

/** Stores a share, and only then gives the address that shows it. Never rejects. */
export async function receiveShare(
  request: Request,
  store: (share: Share) => Promise<Refused[]>,
): Promise<string> {
  try {
    const share = await readShare(request);
    if (!share.text && share.files.length === 0) return shareReportUrl('empty');
    const refused = await store(share);
    const refusedNames = refused.map(({ path }) => path);
    const keptNothing = !share.text && refused.length === share.files.length;
    return shareReportUrl(keptNothing ? 'refused' : 'stored', refusedNames);
  } catch (error) {
    console.error('A share could not be stored', error);
    return shareReportUrl('failed');
  }
}

async function readShare(request: Request): Promise<Share> {
  const form = await request.formData();
  const texts = ['title', 'text', 'url']
    .map((field) => form.get(field))
    .filter((value) => typeof value === 'string')
    .map((value) => value.replaceAll('\r\n', '\n').trim());
  const files = form
    .getAll('files')
    .filter((value) => value instanceof File)
    // A form with no file chosen still sends one nameless, empty part.
    .filter((file) => file.name !== '' || file.size > 0);
  return { text: withoutRepeats(texts).join('\n'), files };
}

/** Android apps often repeat the title or the link inside the text. */
function withoutRepeats(texts: string[]): string[] {
  const distinct = [...new Set(texts)].filter(Boolean);
  return distinct.filter(
    (text) => !distinct.some((other) => other !== text && other.includes(text)),
  );
}
