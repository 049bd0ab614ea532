// A program of its own, which runs one command at a time. It ends a command's processes when the
// command exits, passes a limit or is stopped, and when the server is gone, however it died.
import { execFileSync, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { closeSync, constants, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as system } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#protocol/errors';
import type { Ending, FromSupervisor, Job, Report, ToSupervisor } from './job';
import { endProcessTree, kill, MARK_VARIABLE, orElse, processIds } from '../storage/processes';
import { limitPassed } from './usage';

type Pipe = { reader: Socket; writer: number };

const MOST_REFUSED_HOSTS = 5;
/** Without a sandbox, a process that hid from us can hold the pipe open for ever. */
const DRAIN_MS = 5000;

// It removes its working folder as it ends, so it must not run in one that the server did not make.
if (!process.send) throw new Error('Only the Holdall server can start this program');

const home = process.cwd();
const acknowledgements = new EventEmitter();
let stop = new AbortController();
let working = Promise.resolve();
/** Made between commands, as it takes a program to make one. */
let nextPipe: Pipe | undefined;

function send(message: FromSupervisor): void {
  process.send?.(message, undefined, undefined, () => undefined);
}

/** Node's own pipes are sockets, on which `echo > /dev/stderr` fails. */
function openPipe(): Pipe {
  const path = join(home, 'output');
  execFileSync('mkfifo', [path]);
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, 'w');
  rmSync(path);
  return { writer, reader: new Socket({ fd, writable: false }) };
}

async function relay(reader: Socket): Promise<void> {
  for await (const bytes of reader) {
    send({ type: 'output', bytes: bytes as Buffer });
    if (process.connected) await once(acknowledgements, 'more');
  }
}

async function run(commandLine: string, job: Job, folder: string): Promise<Ending> {
  if (stop.signal.aborted) return { ending: 'stopped' };
  const { reader, writer } = nextPipe ?? openPipe();
  nextPipe = undefined;
  const relayed = relay(reader).catch(() => undefined);
  // An id may be used again, which does no harm where all of a sandbox's processes end with it.
  const others = new Set(job.policy && process.platform === 'linux' ? processIds() : []);
  const child = spawn('nice', ['-n', `${job.niceness ?? 0}`, 'bash', '-c', commandLine], {
    env: { ...job.environment, [MARK_VARIABLE]: folder },
    stdio: ['ignore', writer, writer],
    detached: true,
  });
  closeSync(writer);
  const over = new AbortController();
  const exited = once(child, 'exit') as Promise<[number, null] | [null, NodeJS.Signals]>;
  try {
    return await Promise.race<Ending>([
      exited.then(([code, signal]) => {
        return {
          ending: 'exited',
          exitCode: signal === null ? code : 128 + system.signals[signal],
        };
      }),
      once(stop.signal, 'abort').then(() => ({ ending: 'stopped' })),
      ...(child.pid && job.limits
        ? [limitPassed(child.pid, job.limits, job.policy?.hidden ?? [], over.signal)]
        : []),
    ]);
  } finally {
    if (child.pid) await endProcessTree(child.pid, folder, others);
    await Promise.race([relayed, sleep(DRAIN_MS, undefined, { signal: over.signal })]);
    over.abort();
    reader.destroy();
  }
}

async function supervise(job: Job): Promise<Report> {
  const folder = mkdtempSync(join(home, 'job-'));
  const refusedHosts: string[] = [];
  const noteRefusal = (host: string): void => {
    const isNew = !refusedHosts.includes(host);
    if (isNew && refusedHosts.length < MOST_REFUSED_HOSTS) refusedHosts.push(host);
  };
  try {
    for (const [name, content] of Object.entries({ ...job.files, 'script.sh': job.script })) {
      writeFileSync(join(folder, name), content);
    }
    // The same for every job, so that its wrapping can be used again.
    let commandLine = `. "$${MARK_VARIABLE}/script.sh"`;
    if (job.policy) {
      const { confine } = await import('./confine');
      const policy = { ...job.policy, readable: [...job.policy.readable, home] };
      commandLine = await confine(commandLine, policy, noteRefusal);
    }
    return { ...(await run(commandLine, job, folder)), refusedHosts };
  } finally {
    if (job.policy) (await import('./confine')).release();
    rmSync(folder, { recursive: true, force: true });
  }
}

async function quit(): Promise<void> {
  stop.abort();
  acknowledgements.emit('more');
  await working;
  try {
    rmSync(home, { recursive: true, force: true });
  } finally {
    // Our own group: this process and the network bridge.
    kill(-process.pid);
  }
}

process.on('message', (message: ToSupervisor) => {
  if (message.type === 'more') acknowledgements.emit('more');
  if (message.type === 'stop') stop.abort();
  // A failure here comes again with the first command, which reports it.
  if (message.type === 'prepare') import('./confine').then((it) => it.prepare()).catch(() => {});
  if (message.type === 'run') {
    stop = new AbortController();
    working = supervise(message.job)
      .catch((error: unknown): Report => ({ ending: 'not-started', reason: messageOf(error) }))
      .then((report) => {
        send({ type: 'report', report });
        nextPipe ??= orElse(openPipe, undefined);
      });
  }
});
process.on('disconnect', () => void quit());
process.on('SIGTERM', () => void quit());
if (!process.connected) await quit();
