import {
  DocxDocument,
  fontFiles,
  resolveCommentAnchorRuns,
  resolveRevisionAnchorRuns,
  type DocxTextRunInfo,
} from '@silurus/ooxml/docx';
import { remembered, type Pages } from './pages';
import { loadOptions, type Source } from './renderer';
import type { Stop } from './stops';

/** A long file takes many seconds to lay out, and its pages are shown as they come. */
const GROWTH_MS = 2000;

export async function open(source: Source): Promise<Pages> {
  const options = { ...loadOptions(fontFiles), showTrackedChanges: true, progressiveLayout: true };
  const file = await DocxDocument.load(source, options);
  const [failure] = file.partFailures;
  if (failure) {
    file.destroy();
    throw new Error(failure.message);
  }
  const close = (): void => file.destroy();
  const soFar = (): Pages => {
    if (file.layoutComplete) return { ...pagesOf(file), close };
    const pause = new Promise((resolve) => setTimeout(resolve, GROWTH_MS));
    const more = () => Promise.race([file.waitUntilLayoutComplete(), pause]).then(soFar);
    // Remarks wait, since page breaks may still move.
    return { ...pagesOf(file), remarks: () => Promise.resolve([]), more, close };
  };
  return soFar();
}

function pagesOf(file: DocxDocument): Omit<Pages, 'close'> {
  const sizeOf = (index: number) => {
    const { widthPt, heightPt } = file.pageSize(index);
    return { width: widthPt, height: heightPt };
  };
  const runsOf = remembered((index) => file.collectPageRuns(index, { width: sizeOf(index).width }));
  return {
    noun: 'page',
    count: file.pageCount,
    sizeOf,
    runsOf,
    draw: (index, width) => file.renderPageToBitmap(index, { width, dpr: 1 }),
    async remarks() {
      const stops: Stop[] = [];
      const count = file.revisions.length + file.comments.length > 0 ? file.pageCount : 0;
      for (let at = 0; at < count; at++) stops.push(...remarksOn(file, at + 1, await runsOf(at)));
      return stops;
    },
  };
}

function remarksOn(file: DocxDocument, page: number, runs: DocxTextRunInfo[]): Stop[] {
  const stopAt = (found: readonly DocxTextRunInfo[], make: () => Omit<Stop, 'place'>): Stop[] => {
    const slices = found.map((run) => ({ run: runs.indexOf(run), start: 0, end: Infinity }));
    return found.length > 0 ? [{ ...make(), place: { page }, slices }] : [];
  };
  const changes = file.revisionAnchorRanges().flatMap((range) =>
    stopAt(resolveRevisionAnchorRuns(range, runs), () => {
      const { kind, author, text } = file.revisions[range.revisionIndex]!;
      const isGone = kind === 'deletion' || kind === 'moveFrom';
      return { kind: isGone ? 'deletion' : 'insertion', said: [{ by: author, text }] };
    }),
  );
  const isReply = (id: string) => file.comments.some((one) => one.id === id && one.parentId);
  const comments = file
    .commentAnchorRanges()
    .filter(({ commentId }) => !isReply(commentId))
    .flatMap((range) =>
      stopAt(resolveCommentAnchorRuns(range, runs), () => ({
        kind: 'comment',
        said: file.comments
          .filter(({ id, parentId }) => (parentId ?? id) === range.commentId)
          .map(({ author, text, paragraphs }) => ({
            by: author,
            text: paragraphs?.join('\n') ?? text,
          })),
      })),
    );
  return [...changes, ...comments].sort((a, b) => a.slices![0]!.run - b.slices![0]!.run);
}
