import { Hono, type Context } from 'hono';
import { HoldallError, toProblem } from '#protocol/errors';
import { explain } from '../storage/disk';
import type { TransportDeps } from './deps';
import { signedIn, type App, type HttpEnv } from './guards';
import { mcpRoutes } from './mcp';
import { appFileRoutes, shareRoutes } from './routes/app-files';
import { backupRoutes } from './routes/backups';
import { chatRoutes } from './routes/chat';
import { deviceRoutes } from './routes/devices';
import { fileRoutes } from './routes/files';
import { historyRoutes } from './routes/history';
import { modelRoutes } from './routes/model';
import { previewRoutes } from './routes/previews';
import { projectRoutes } from './routes/projects';
import { routineRoutes } from './routes/routines';
import { openRoutes, sessionRoutes } from './routes/session';
import { settingsRoutes } from './routes/settings';
import { toolRoutes } from './routes/tools';
import { trackedRoutes } from './routes/tracked';
import { turnRoutes } from './routes/turns';
import { uploadRoutes } from './routes/uploads';
import { workspaceRoutes } from './routes/workspace';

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
export function createHttpApp(deps: TransportDeps): App {
  const { gate, log } = deps;
  const app = new Hono<HttpEnv>();

  app.use((c, next) => {
    c.env.outgoing.setHeaders(DEFAULT_HEADERS);
    gate.checkHost(c.env.incoming.headers);
    return next();
  });
  shareRoutes(app);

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
  openRoutes(app, deps);

  for (const path of GUARDED) app.use(path, signedIn(deps));
  // An agent may hold a script token, so what one changes is not the owner's own edit (S7).
  app.use('/api/*', async (c, next) => {
    const isScript = c.get('caller').kind === 'token' && !['GET', 'HEAD'].includes(c.req.method);
    await (isScript ? deps.toolbox.proposals.guard(next) : next());
  });
  sessionRoutes(app, deps);
  deviceRoutes(app, deps);
  settingsRoutes(app, deps);
  fileRoutes(app, deps);
  workspaceRoutes(app, deps);
  projectRoutes(app, deps);
  previewRoutes(app, deps);
  backupRoutes(app, deps);
  historyRoutes(app, deps);
  trackedRoutes(app, deps);
  turnRoutes(app, deps);
  uploadRoutes(app, deps);
  chatRoutes(app, deps);
  routineRoutes(app, deps);
  modelRoutes(app, deps);
  toolRoutes(app, deps);
  mcpRoutes(app, deps);

  appFileRoutes(app, deps);

  app.notFound((c) =>
    refuse(c, new HoldallError('not-found', `Nothing is at ${c.req.method} ${c.req.path}`)),
  );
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
