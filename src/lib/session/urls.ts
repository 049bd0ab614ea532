export const NEW_CHAT_URL = '/';

export function newChatUrl(projectId?: string): string {
  return projectId ? `/p/${projectId}` : NEW_CHAT_URL;
}

export function projectIdIn(url: URL): string | undefined {
  return /^\/p\/([\w-]{1,64})$/.exec(url.pathname)?.[1];
}

export function conversationUrl(id: string): string {
  return `/c/${id}`;
}

export function conversationIdIn(url: URL): string | undefined {
  return /^\/c\/([\w-]{1,64})$/.exec(url.pathname)?.[1];
}
