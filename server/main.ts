#!/usr/bin/env node
import { HoldallError } from '#protocol/errors';
import { HELP, readConfig, type Config } from './config';
import { installation } from './installation';
import { errnoOf } from './storage/disk';

// Loaded on demand, so that `--help` and `link` do not wait for the whole server to load.
const commands: Record<Config['command'], (config: Config) => void | Promise<void>> = {
  help: () => console.log(HELP),
  version: () => console.log(installation.version),
  link: async (config) => (await import('./commands/link')).printLink(config),
  backup: async (config) => (await import('./commands/backup')).backUp(config),
  restore: async (config) => (await import('./commands/backup')).restore(config),
  doctor: async (config) => (await import('./commands/doctor/doctor')).runDoctor(config),
  serve: async (config) => (await import('./commands/serve')).serveUntilStopped(config),
};

try {
  const config = readConfig();
  await commands[config.command](config);
} catch (error) {
  const isExpected = error instanceof HoldallError || errnoOf(error) !== undefined;
  console.error(isExpected ? `holdall: ${(error as Error).message}` : error);
  process.exitCode = 1;
}
process.exit();
