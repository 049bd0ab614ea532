import * as z from 'zod';
import type { Passage } from '#protocol/search/passages';
import { LONGEST_QUERY } from '#protocol/search/results';
import type { Search } from '../../search/search';
import type { IndexMatch } from '../../search/ranking';
import { answer, defineTool, type Tool } from '../tool';

const MOST_CHATS = 6;

export function searchChatsTool(search: Pick<Search, 'findInChats'>): Tool {
  return defineTool({
    name: 'SearchChats',
    description: 'Finds earlier chats that hold every word of query.',
    schema: z.object({ query: z.string().min(1).max(LONGEST_QUERY) }),
    readOnly: true,
    async run({ query }, { conversationId, projectId }) {
      const { matches, pending, withheld } = await search.findInChats(
        query,
        MOST_CHATS + 2,
        conversationId,
        projectId,
      );
      const others = matches.filter(({ key }) => key !== conversationId);
      return answer(
        others.slice(0, MOST_CHATS).map(describe).join('\n\n') ||
          'No other chat holds all of those words. Try fewer, or others.',
        others.length > MOST_CHATS && '[More chats match. Add a word to narrow it.]',
        withheld && "[Chats with other providers are left out. The app's search shows them.]",
        pending > 0 && '[Some chats are not indexed yet, and were not searched.]',
      );
    },
  });
}

function describe({ name, changedAt, passage, next }: IndexMatch): string {
  const date = new Date(changedAt).toLocaleDateString('en', { dateStyle: 'long' });
  const quotes = [passage, next()].flatMap((said) => (said ? quote(said) : []));
  return [`Chat ${JSON.stringify(name)}, last active on ${date}`, ...quotes].join('\n');
}

function quote({ text, runId }: Passage): string {
  return `${runId ? 'Assistant' : 'User'}: ${text.trim()}`;
}
