import { HoldallError } from '#protocol/errors';
import { parse, PathText } from '#protocol/schema';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { MessageQuery, sendMessage } from './chat';

export function uploadRoutes(app: App, deps: TransportDeps): void {
  const { agent, projects, uploads, hashIndex, attachments, inbox } = deps;
  const hashesByPath = async (): Promise<Record<string, string>> =>
    Object.fromEntries((await hashIndex.all()).map(({ path, hash }) => [path, hash]));

  app.post('/api/uploads', async (c) => {
    const name = parse(PathText, c.req.query('name') ?? '');
    if (!name) throw new HoldallError('bad-request', 'Name the file: /api/uploads?name=NAME');
    const { message, id } = parse(MessageQuery, c.req.query());
    const projectId = c.req.query('project');
    await projects.folderOf(projectId);
    const length = c.req.header('Content-Length');
    const { path, size, hash, fileId } = await uploads.receiveWhole({
      name,
      projectId,
      size: length === undefined ? undefined : Number(length),
      // Left open on a failure, so that the refusal can still be sent.
      content: c.env.incoming.iterator({ destroyOnReturn: false }),
    });
    if (message !== undefined) {
      const chat = { conversationId: id, projectId };
      const attachments = [{ path, fileId, hash }];
      const sent = await sendMessage(c, agent, { ...chat, text: message, attachments }, id);
      return c.json({ path, size, hash, ...sent });
    }
    if (fileId) inbox.add(fileId);
    return c.json({ path, size, hash });
  });
  app.get('/api/hash-index', async (c) => c.json(await hashesByPath()));
  app.post('/api/hash-index/rebuild', ownerOnly, async (c) => {
    await hashIndex.refresh({ rehash: true });
    return c.json(await hashesByPath());
  });
  app.get('/api/attachments/:fileId', async (c) => {
    const fileId = c.req.param('fileId');
    const { path = '', hash } = c.req.query();
    return c.json(await attachments.resolve({ fileId, path, hash }));
  });
  app.get('/api/inbox', async (c) => c.json(await inbox.list()));
  app.delete('/api/inbox/:fileId', (c) => {
    inbox.remove(c.req.param('fileId'));
    return c.body(null, 204);
  });
}
