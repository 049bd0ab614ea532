import { pino, type Logger } from 'pino';
import { MiB } from '#protocol/limits';
import type { Config } from '../config';
import { openHoldall, type Holdall } from '../holdall';
import { signInLink } from '../transport/access/sign-in-codes';
import { isLoopback, linkCommandFor, localUrl, shareableUrl } from '../transport/site';
import { lastAddress } from './link';

const SHORTEST_SAFE_TOKEN = 20;

/** Resolves once a signal has stopped the server and everything is closed. */
export async function serveUntilStopped(config: Config): Promise<void> {
  const log = await createLog(config.logLevel);
  // A terminal signals npm and its child alike, and npm passes its own on: repeats are ignored.
  const stopped = new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, resolve);
  });
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'Unhandled failure'));

  const holdall = await openHoldall(config, log);
  announce(holdall, config);
  await stopped;
  await holdall.close();
  log.info('Stopped');
}

/** Readable on a terminal, and JSON lines anywhere else. */
async function createLog(level: string): Promise<Logger> {
  if (!process.stdout.isTTY) {
    // A log on a full disk must not fail the work that it reports on. Its lines wait, up to a point.
    const lines = pino.destination({ sync: true, maxLength: MiB }).on('error', () => undefined);
    return pino({ level, base: null }, lines);
  }
  const { default: pretty } = await import('pino-pretty');
  return pino({ level, base: null }, pretty({ sync: true, translateTime: 'SYS:HH:MM:ss' }));
}

function announce({ deps, port }: Holdall, config: Config): void {
  const { log, credentials, layout, settings, signInCodes, site } = deps;
  const local = localUrl(config.host, port, config.tls !== undefined);
  const address = config.publicUrl?.origin ?? local;
  const shareable = shareableUrl(site, local);
  lastAddress(settings).set(address);

  log.info(`Holdall ${site.version} keeps its files in ${layout.workspace}`);
  log.info(`Listening on ${local}${shareable === local ? '' : ` and reached at ${shareable}`}`);
  if (!isLoopback(config.host) && !config.tls && !address.startsWith('https:')) {
    log.warn('This is plain HTTP: others on the network can read it, and phones cannot install it');
  }
  if (config.ownerToken && config.ownerToken.length < SHORTEST_SAFE_TOKEN) {
    log.warn(
      `HOLDALL_TOKEN could be guessed: use ${SHORTEST_SAFE_TOKEN} or more random characters`,
    );
  }
  // A log is kept and passed around, so it gets a live link only while nobody else could pair.
  const showsLink = process.stdout.isTTY || credentials.list('device').length === 0;
  const way = showsLink
    ? `Open ${signInLink(address, signInCodes.issueLink())}`
    : `Pair under Settings, Devices, or run ${linkCommandFor(site, layout.dir)}`;
  log.child({}, { level: 'info' }).info(`${way} to sign in`);
}
