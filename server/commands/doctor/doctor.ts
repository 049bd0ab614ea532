import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { styleText } from 'node:util';
import type { Check, ToolStatus } from '#protocol/tools';
import { checkTools } from '../../sandbox/status';
import { checkedLayout } from '../../chosen-workspace';
import type { Config } from '../../config';
import { layoutOf } from '../../storage/layout';
import { checkHttps } from './https';
import { checkDatabase, checkDisk, checkHistory } from './storage';

/** Says what a server with these flags would find. It may run beside that server. */
export async function runDoctor(config: Config): Promise<void> {
  const layout = checkedLayout(config);
  const disk = await checkDisk(layout);
  const isInUse = disk.works && existsSync(layout.state);
  const [tools, https] = await Promise.all([
    isInUse ? checkTools(layout, config.tools) : checkToolsElsewhere(config),
    checkHttps(config),
  ]);
  const checks = {
    Sandbox: tools.sandbox,
    Python: tools.python,
    Limits: { works: true, detail: tools.limits } satisfies Check,
    Disk: disk,
    Database: checkDatabase(layout),
    History: checkHistory(layout),
    HTTPS: https,
  };
  for (const [name, check] of Object.entries(checks)) console.log(describe(name, check));
  if (Object.values(checks).some(({ works }) => !works)) process.exitCode = 1;
}

/** The probes make folders, which should not be left wherever the command was typed. */
async function checkToolsElsewhere({ tools }: Config): Promise<ToolStatus> {
  const scratch = await mkdtemp(join(tmpdir(), 'holdall-doctor-'));
  try {
    return await checkTools(layoutOf(scratch), tools);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function describe(name: string, check: Check): string {
  const verdict = check.works ? styleText('green', 'ok  ') : styleText('red', 'FAIL');
  const line = `${verdict} ${name.padEnd(9)} ${check.detail}`;
  return check.works || !check.fix ? line : `${line}\n${' '.repeat(15)}To fix it: ${check.fix}`;
}
