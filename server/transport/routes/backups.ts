import { spawn } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { BackupStatus } from '#protocol/backups';
import { HoldallError } from '#protocol/errors';
import { newId } from '#protocol/schema';
import { lastBackupMark, SOME_LEFT_OUT } from '../../backups/backup';
import { orElse } from '../../storage/processes';
import { programPath } from '../../storage/programs';
import { lastRestore } from '../../storage/restored';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';

const TICKET_MS = 60_000;

export function backupRoutes(app: App, { layout, settings, notices, log }: TransportDeps): void {
  const restored = lastRestore(settings);
  /** A download carries the cookie alone, which must not be enough to get every chat and key. */
  let ticket: { id: string; until: number } | undefined;
  app.get('/api/backups', (c) =>
    c.json<BackupStatus>({
      lastBackupAt: statSync(lastBackupMark(layout), { throwIfNoEntry: false })?.mtimeMs,
      leftOut: orElse(() => readFileSync(lastBackupMark(layout), 'utf8').match(/.+/g), null) ?? [],
      restored: restored.get() ?? undefined,
    }),
  );
  app.delete('/api/backups/notice', ownerOnly, (c) => {
    const last = restored.get();
    restored.set(last && { ...last, notice: undefined });
    return c.body(null, 204);
  });
  app.post('/api/backups', ownerOnly, (c) => {
    ticket = { id: newId(), until: Date.now() + TICKET_MS };
    return c.json({ url: `/api/backups/${ticket.id}` });
  });
  app.get('/api/backups/:ticket', ownerOnly, (c) => {
    if (ticket?.id !== c.req.param('ticket') || Date.now() > ticket.until) {
      throw new HoldallError('not-found', 'That address has been used, or is too old');
    }
    ticket = undefined;
    const { outgoing } = c.env;
    const name = `holdall-${new Date().toISOString().slice(0, 10)}.tar.gz`;
    outgoing.writeHead(200, {
      'Content-Type': 'application/gzip',
      'Content-Disposition': `attachment; filename="${name}"`,
    });
    const command = [programPath('main'), 'backup', '-', '--dir', layout.dir];
    const child = spawn(process.execPath, command, { stdio: ['ignore', 'pipe', 'pipe'] });
    let said = '';
    child.stderr.on('data', (text: Buffer) => (said = (said + text.toString()).slice(-1000)));
    child.stdout.pipe(outgoing, { end: false });
    outgoing.once('close', () => child.kill());
    child.on('error', () => outgoing.destroy());
    child.once('close', (code) => {
      notices.emit({ topic: 'settings' });
      if (code === 0 || code === SOME_LEFT_OUT) return void outgoing.end();
      log.warn(`A backup was not downloaded whole. ${said}`);
      // Cut off, so that the browser does not keep it as a finished download.
      outgoing.destroy();
    });
    return RESPONSE_ALREADY_SENT;
  });
}
