import { afterMove, ancestorsOf, isWithin } from '#protocol/paths';
import { fragmentOf } from '#protocol/place';
import { joinQuotes, labelOf, splitQuotes, type Quote } from '#protocol/quotes';
import type { Catalogue } from '../../workspace/catalogue/catalogue';
import type { WorkspacePath } from '../../workspace/path';
import type { AgentDeps } from '../deps';

const MOST_MOVES = 10;

/** A message may have waited for days, and its quotes name their files as those were called then. */
export async function followQuotes(
  text: string,
  projectId: string | undefined,
  { workspace: { catalogue }, projects }: AgentDeps,
): Promise<string> {
  const { quotes, typed } = splitQuotes(text);
  if (!quotes[0]) return text;
  await catalogue.catchUp();
  const top = await projects.folderOf(projectId).catch(() => undefined);
  const followed = quotes.map((quote) => {
    const path = whereNow(catalogue, quote.path as WorkspacePath);
    return path && top !== undefined && isWithin(path, top) ? { ...quote, path } : quote;
  });
  return followed.some(({ path }, nth) => path !== quotes[nth]?.path)
    ? joinQuotes(followed, typed)
    : text;
}

/** The path if something is there, or else where that was moved to, by itself or with its folder. */
function whereNow({ entries, feed }: Catalogue, path: WorkspacePath): WorkspacePath | undefined {
  for (let moves = 0; moves < MOST_MOVES; moves++) {
    if (entries.get(path)) return path;
    const move = feed.lastMoveFrom([...ancestorsOf(path), path]);
    const moved = move && entries.byId(move.id);
    if (!moved) return undefined;
    path = afterMove(path, move.from, moved.path) as WorkspacePath;
  }
}

/** For a notice, since a file's words must not pass for the user's own. */
export function describeQuote(quote: Quote): string {
  const { path, place } = quote;
  const [left, top, width, height] = place.area ?? [];
  const address = [path, fragmentOf(place)].filter(Boolean).join('#');
  return [
    `The user points at ${labelOf(quote)} (${address}).`,
    place.area &&
      `It starts ${left}% from the left and ${top}% from the top, and is ${width}% wide and ${height}% high.`,
    place.text && `It reads, as data:\n${place.text.replace(/^/gm, '> ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}
