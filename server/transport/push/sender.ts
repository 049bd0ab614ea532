import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { VapidKeys } from 'web-push';
import type { PushNotice } from '#protocol/push';
import { retryAfterOf } from '../../models/failures';
import type { CoreDeps } from '../../storage/core-deps';
import { fetchOut } from '../../storage/outbound';
import type { Setting } from '../../storage/settings';
import { Subscriptions, type Subscription } from './subscriptions';

const RETRY_AFTER_MS = [2000, 30_000, 300_000];
const ANSWER_WITHIN_MS = 30_000;
const KEEP_FOR_MS = 24 * 3_600_000;

const HIDDEN_TEXT: Record<PushNotice['kind'], string> = {
  done: 'An answer is ready',
  failed: 'A job did not finish',
  question: 'The agent has a question',
  answered: 'Answered',
};

/** Hands notices to the devices' push services. Nothing waits for it, and it never throws. */
export class PushSender {
  readonly subscriptions: Subscriptions;
  readonly #keys: Setting<VapidKeys | undefined>;
  /** By endpoint and tag: a newer notice ends the attempts to send an older one. */
  readonly #sending = new Map<string, AbortController>();
  /** By endpoint, when a service that asked for a pause takes pushes again. */
  readonly #pausedUntil = new Map<string, number>();

  constructor(private readonly deps: Pick<CoreDeps, 'database' | 'settings' | 'log'>) {
    this.subscriptions = new Subscriptions(deps.database);
    this.#keys = deps.settings.define<VapidKeys | undefined>('push-keys', undefined);
  }

  async keys(): Promise<VapidKeys> {
    const { generateVAPIDKeys } = await import('web-push');
    if (!this.#keys.get()) this.#keys.set(generateVAPIDKeys());
    return this.#keys.get()!;
  }

  send(notice: PushNotice, to: Subscription[] = this.subscriptions.all()): void {
    for (const { endpoint } of to) {
      const key = `${endpoint} ${notice.tag}`;
      const attempt = new AbortController();
      this.#sending.get(key)?.abort();
      if (!suits(endpoint, notice)) continue;
      this.#sending.set(key, attempt);
      this.#deliver(endpoint, notice, attempt.signal)
        .catch((err: unknown) => {
          if (attempt.signal.aborted) return;
          this.deps.log.warn({ err }, `${new URL(endpoint).host} did not take a notification`);
        })
        .finally(() => this.#sending.get(key) === attempt && this.#sending.delete(key));
    }
  }

  close(): void {
    for (const attempt of this.#sending.values()) attempt.abort();
  }

  async #deliver(endpoint: string, notice: PushNotice, signal: AbortSignal): Promise<void> {
    const [since, pauses] = [Date.now(), [...RETRY_AFTER_MS]];
    for (let isShort = false; ;) {
      await sleep(Math.max(0, (this.#pausedUntil.get(endpoint) ?? 0) - Date.now()), 0, { signal });
      const subscription = this.subscriptions.find(endpoint);
      if (!subscription) return;
      const sent = isShort || subscription.hideText ? withoutText(notice) : notice;
      const answer = await this.#post(subscription, sent, signal).catch((error: Error) => error);
      signal.throwIfAborted();
      const { status = 503, headers } = answer instanceof Error ? {} : answer;

      if (status < 300) return this.subscriptions.markTold(endpoint, since);
      if (status === 404 || status === 410) return this.subscriptions.remove(endpoint);
      if (status === 413 && !isShort) {
        isShort = true;
        continue;
      }
      const pause = status === 429 || status >= 500 ? pauses.shift() : undefined;
      if (pause === undefined) throw answer instanceof Error ? answer : new Error(`HTTP ${status}`);
      const asked = retryAfterOf(headers?.get('retry-after'));
      this.#pausedUntil.set(endpoint, Date.now() + Math.min(asked ?? pause, KEEP_FOR_MS));
    }
  }

  async #post(to: Subscription, notice: PushNotice, signal: AbortSignal): Promise<Response> {
    const { generateRequestDetails } = await import('web-push');
    const { endpoint, subject, p256dh, auth } = to;
    const { headers, body } = generateRequestDetails(
      { endpoint, keys: { p256dh, auth } },
      JSON.stringify(notice),
      {
        vapidDetails: { subject, ...(await this.keys()) },
        TTL: KEEP_FOR_MS / 1000,
        urgency: notice.kind === 'answered' ? 'normal' : 'high',
        // A phone that was off gets only the latest notice of each chat.
        topic: createHash('sha256').update(notice.tag).digest('hex').slice(0, 32),
      },
    );
    const response = await fetchOut(endpoint, {
      method: 'POST',
      headers,
      body: new Uint8Array(body),
      redirect: 'manual',
      signal: AbortSignal.any([signal, AbortSignal.timeout(ANSWER_WITHIN_MS)]),
    });
    await response.body?.cancel();
    return response;
  }
}

/**
 * WebKit ends a subscription whose pushes show nothing, and refuses to close a notification in its
 * first 30 seconds, so "Answered" would stay. There a question goes with the chat's next push, or
 * when the app opens.
 */
export function suits(endpoint: string, { kind }: Pick<PushNotice, 'kind'>): boolean {
  return kind !== 'answered' || !new URL(endpoint).hostname.endsWith('.push.apple.com');
}

function withoutText(notice: PushNotice): PushNotice {
  return { ...notice, title: 'Holdall', body: HIDDEN_TEXT[notice.kind] };
}
