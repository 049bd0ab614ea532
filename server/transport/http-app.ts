import { Hono, type Context } from 'hono';
import { HoldallError, toProblem } from '#protocol/errors';
import { explain } from '../storage/disk';
import { signedIn, type HttpEnv } from './guards';
import { mcpRoutes } from './mcp';
import { appFileRoutes } from './routes/app-files';
import { backupRoutes } from './routes/backups';
import { chatRoutes } from './routes/chat';
import { costRoutes } from './routes/cost';
import { deviceRoutes } from './routes/devices';
import { fileRoutes } from './routes/files';
import { historyRoutes } from './routes/history';
import { messageRoutes } from './routes/messages';
import { modelRoutes } from './routes/model';
import { previewRoutes } from './routes/previews';
import { projectRoutes } from './routes/projects';
import { pushRoutes } from './routes/push';
import { routineRoutes } from './routes/routines';
import { searchRoutes } from './routes/search';
import { openRoutes, sessionRoutes } from './routes/session';
import { settingsRoutes } from './routes/settings';
import { shareRoutes } from './routes/share';
import { toolRoutes } from './routes/tools';
import { trackedRoutes } from './routes/tracked';
import { trashRoutes } from './routes/trash';
import { turnRoutes } from './routes/turns';
import { uploadRoutes } from './routes/uploads';
import { workspaceRoutes } from './routes/workspace';
import type { TransportDeps } from './deps';

const GUARDED = ['/api/*', '/mcp/*'];

/** Set on Node's response, where any header that a route sets takes precedence. */
const DEFAULT_HEADERS = new Map([
  ['Cache-Control', 'no-store'],
  ['Content-Security-Policy', "sandbox; default-src 'none'"],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['Referrer-Policy', 'same-origin'],
  ['X-Content-Type-Options', 'nosniff'],
]);

/** Order matters: a route is guarded by everything that is registered before it. */
export function createHttpApp(deps: TransportDeps): Hono<HttpEnv> {
  const { gate, log } = deps;
  const app = new Hono<HttpEnv>();

  app.use((c, next) => {
    c.env.outgoing.setHeaders(DEFAULT_HEADERS);
    gate.checkHost(c.env.incoming.headers);
    return next();
  });
  app.route('/', shareRoutes());

  app.use((c, next) => {
    gate.checkOrigin(c.env.incoming.headers);
    return next();
  });
  for (const path of GUARDED) {
    app.use(path, (_, next) => {
      deps.beforeWrite();
      return next();
    });
  }
  app.route('/', openRoutes(deps));

  for (const path of GUARDED) app.use(path, signedIn(deps));
  // An agent may hold a script token, so what one changes is not the owner's own edit (S7).
  app.use('/api/*', async (c, next) => {
    const isScript = c.get('caller').kind === 'token' && !['GET', 'HEAD'].includes(c.req.method);
    await (isScript ? deps.toolbox.proposals.guard(next) : next());
  });
  app.route('/', sessionRoutes(deps));
  app.route('/', deviceRoutes(deps));
  app.route('/', pushRoutes(deps));
  app.route('/', settingsRoutes(deps));
  app.route('/', fileRoutes(deps));
  app.route('/', workspaceRoutes(deps));
  app.route('/', projectRoutes(deps));
  app.route('/', previewRoutes(deps));
  app.route('/', searchRoutes(deps));
  app.route('/', trashRoutes(deps));
  app.route('/', backupRoutes(deps));
  app.route('/', historyRoutes(deps));
  app.route('/', trackedRoutes(deps));
  app.route('/', turnRoutes(deps));
  app.route('/', uploadRoutes(deps));
  app.route('/', chatRoutes(deps));
  app.route('/', messageRoutes(deps));
  app.route('/', routineRoutes(deps));
  app.route('/', modelRoutes(deps));
  app.route('/', costRoutes(deps));
  app.route('/', toolRoutes(deps));
  app.route('/', mcpRoutes(deps));

  app.route('/', appFileRoutes(deps));

  app.notFound((c) => {
    return refuse(c, new HoldallError('not-found', `Nothing is at ${c.req.method} ${c.req.path}`));
  });
  app.onError((thrown, c) => {
    const error = explain(thrown);
    if (error.status === 500 && !c.req.raw.signal.aborted) {
      log.error({ err: thrown }, `${c.req.method} ${c.req.path} failed`);
    }
    return refuse(c, error);
  });
  return app;
}

function refuse(c: Context, error: HoldallError): Response {
  if (error.code === 'unauthorized') c.header('WWW-Authenticate', 'Bearer');
  if (error.code === 'too-many-attempts') c.header('Retry-After', '60');
  return c.json(toProblem(error), error.status);
}
