import { ensurePackages } from './dependencies.js';
import { fail, run } from './run.js';
import { ensureBuilt } from './targets.js';

if (parseInt(process.versions.node) < 22) fail("MCP's conformance suite needs Node 22 or later");
ensurePackages();
await ensureBuilt();
if (!run(['tsx', 'tests/conformance/main.ts'])) process.exit(1);
