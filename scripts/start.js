import { ensurePackages } from './dependencies.js';
import { ensureBuilt } from './targets.js';

ensurePackages();
await ensureBuilt();
// In this very process, which npm starts with `exec`, so that a signal sent to npm reaches the server.
await import(new URL('../dist/server/main.js', import.meta.url).href);
