import type { Conversation } from '#protocol/conversations';
import type { Operation } from '#protocol/operations';
import { nameOf, parentOf } from '#protocol/paths';

const QUOTED_CHARS = 80;

export function describeOperation(operation: Operation, conversations: Conversation[]): string {
  switch (operation.type) {
    case 'send-message':
      return operation.text.trim() ? `Send ${quote(operation.text)}` : 'Send a message';
    case 'rename-conversation':
      return `Rename a chat to ${quote(operation.title)}`;
    case 'pin-conversation':
      return operation.pinned ? 'Pin a chat' : 'Unpin a chat';
    case 'delete-conversation': {
      const doomed = conversations.find(({ id }) => id === operation.conversationId);
      return doomed ? `Delete the chat ${quote(doomed.title)}` : 'Delete a chat';
    }
    case 'write-file':
      return `${operation.version === null ? 'Create' : 'Save'} ${operation.path}`;
    case 'make-folder':
      return `Create the folder ${operation.path}`;
    case 'move':
      return parentOf(operation.path) === parentOf(operation.to)
        ? `Rename ${operation.path} to ${nameOf(operation.to)}`
        : `Move ${operation.path} to ${operation.to}`;
    case 'delete':
      return `Delete ${operation.path}`;
  }
}

function quote(text: string): string {
  const start = text.trim().slice(0, QUOTED_CHARS).toWellFormed();
  return `“${start}${start.length < text.trim().length ? '…' : ''}”`;
}
