export const NEW_CHAT_URL = '/';

export function conversationUrl(id: string): string {
  return `/c/${id}`;
}

export function conversationIdIn(url: URL): string | undefined {
  return /^\/c\/([\w-]{1,64})$/.exec(url.pathname)?.[1];
}
