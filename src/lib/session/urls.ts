export const NEW_CHAT_URL = '/';

export function conversationUrl(id: string): string {
  return `/c/${id}`;
}
