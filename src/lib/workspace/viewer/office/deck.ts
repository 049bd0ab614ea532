import { fontFiles, PptxPresentation, type PptxTextRunInfo } from '@silurus/ooxml/pptx';
import { remembered, type Pages, type Run } from './pages';
import { loadOptions, type Source } from './renderer';
import type { Stop } from './stops';

const WIDTH = 960;

export async function open(source: Source): Promise<Pages> {
  const file = await PptxPresentation.load(source, loadOptions(fontFiles));
  const size = { width: WIDTH, height: (WIDTH * file.slideHeight) / file.slideWidth };
  const commentsOn = (index: number): Stop[] =>
    file.getComments(index).map(({ replies = [], ...comment }) => ({
      kind: 'comment',
      place: { page: index + 1 },
      said: [comment, ...replies].map(({ author, text }) => ({ by: author, text })),
    }));
  return {
    noun: 'slide',
    count: file.slideCount,
    sizeOf: () => size,
    runsOf: remembered(async (index) => (await file.collectSlideRuns(index, WIDTH)).map(runOf)),
    draw: (index, width) => file.renderSlideToBitmap(index, { width, dpr: 1 }),
    remarks: () => Promise.resolve([...Array(file.slideCount).keys()].flatMap(commentsOn)),
    isHidden: (index) => file.isHidden(index),
    // The renderer takes the number printed on a notes page for a note.
    notesOf: (index) =>
      file
        .getNotes(index)
        ?.replace(RegExp(`^${index + 1}$`, 'm'), '')
        .trim(),
    close: () => file.destroy(),
  };
}

/** A run is placed within its shape, and turns with it about the shape's middle. */
function runOf(run: PptxTextRunInfo): Run {
  const [dx, dy] = [run.shapeW / 2 - run.inShapeX, run.shapeH / 2 - run.inShapeY];
  const degrees = run.rotation + (run.textBodyRotation ?? 0);
  const transform = `translate(${dx}px, ${dy}px) rotate(${degrees}deg) translate(${-dx}px, ${-dy}px)`;
  return { ...run, x: run.shapeX + run.inShapeX, y: run.shapeY + run.inShapeY, transform };
}
