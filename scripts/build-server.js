import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { serverBundle } from './server-bundle.js';

rmSync('dist/server', { recursive: true, force: true });
await build(serverBundle);
