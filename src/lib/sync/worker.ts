import { expose } from 'comlink';
import type { LogEntry } from '#protocol/conversations';
import type { Unsubscribe } from '#protocol/emitter';
import { toProblem, type Problem } from '#protocol/errors';
import type { Notice } from '#protocol/notices';
import { browserPlatform } from './browser-platform';
import { SyncEngine } from './engine';
import type { Applied, SyncCommands, SyncView } from './view';

/** Sent on the port that also carries replies, so the page gets both in the order they arose. */
export type WorkerEvent =
  | { event: 'view'; view: Partial<SyncView> }
  | { event: 'notice'; notice: Notice }
  | { event: 'applied'; applied: Applied }
  | { event: 'entries'; follower: number; entries: LogEntry[] };

export type WorkerApi = typeof api;

const post = (event: WorkerEvent): void => postMessage(event);
const followers = new Map<number, Unsubscribe>();

const opening = SyncEngine.open(browserPlatform()).then((engine) => {
  let shown: SyncView | undefined;
  const show = (): void => {
    const view = engine.view();
    post({ event: 'view', view: shown ? changesOf(view, shown) : view });
    shown = view;
  };
  engine.changed.on(show);
  engine.notices.on((notice) => post({ event: 'notice', notice }));
  engine.applied.on((applied) => post({ event: 'applied', applied }));
  show();
  engine.startSending();
  return engine;
});

/** The lists are left out while unchanged, so that progress repaints the chips alone. */
function changesOf(
  { conversations, outbox, ...rest }: SyncView,
  shown: SyncView,
): Partial<SyncView> {
  const isSameOutbox =
    outbox.length === shown.outbox.length && outbox.every((entry, i) => entry === shown.outbox[i]);
  return {
    ...rest,
    ...(conversations !== shown.conversations && { conversations }),
    ...(!isSameOutbox && { outbox }),
  };
}

const api = {
  /** A failure is returned, as a thrown error would lose its code on the way. */
  async run(name: keyof SyncCommands, args: unknown[]): Promise<{ value: unknown } | Problem> {
    const { commands } = await opening;
    try {
      return { value: await (commands[name] as (...args: unknown[]) => Promise<unknown>)(...args) };
    } catch (error) {
      return toProblem(error);
    }
  },

  async follow(follower: number, conversationId: string): Promise<void> {
    const { logs } = await opening;
    const deliver = (entries: LogEntry[]): void => post({ event: 'entries', follower, entries });
    followers.set(follower, logs.follow(conversationId, deliver));
  },

  async unfollow(follower: number): Promise<void> {
    await opening;
    followers.get(follower)?.();
    followers.delete(follower);
  },

  async networkChanged(): Promise<void> {
    (await opening).deps.connection.redial();
  },
};

expose(api);
