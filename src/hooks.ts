import type { Reroute } from '@sveltejs/kit';
import { conversationIdIn, NEW_CHAT_URL, projectIdIn } from '$lib/session/urls';

/** Every conversation is the same page, so moving between them fetches no code and keeps the focus. */
export const reroute: Reroute = ({ url }) =>
  (conversationIdIn(url) ?? projectIdIn(url)) ? NEW_CHAT_URL : undefined;
