import { createECDH } from 'node:crypto';
import { HoldallError } from '#protocol/errors';
import type { PushRegistration } from '#protocol/push';
import { statementsOf, type Database, type Statements } from '../../storage/sqlite';
import { isLoopback } from '../site';

export interface Subscription {
  endpoint: string;
  p256dh: string;
  auth: string;
  /** Who the push service is told is sending. */
  subject: string;
  hideText: number;
  /** What ended after this time has not reached the push service. */
  toldUntil: number;
}

/** Apple refuses a subject on localhost, and every service one on plain HTTP. */
const ANONYMOUS_SUBJECT = 'mailto:holdall@example.com';
const AUTH_BYTES = 16;

/** Where each device takes its pushes. Revoking a device deletes its rows. */
export class Subscriptions {
  readonly #sql: Statements;

  constructor(database: Database) {
    this.#sql = statementsOf(database);
  }

  add(deviceId: string, registration: PushRegistration, appUrl: URL): void {
    const { endpoint, keys, hideText = false } = registration;
    assertUsable(registration);
    const isPublic = appUrl.protocol === 'https:' && !isLoopback(appUrl.hostname);
    const subject = isPublic ? appUrl.origin : ANONYMOUS_SUBJECT;
    this.#sql('INSERT OR REPLACE INTO push_subscriptions VALUES (?, ?, ?, ?, ?, ?, ?)').run(
      ...[endpoint, deviceId, keys.p256dh, keys.auth, subject, Number(hideText), Date.now()],
    );
  }

  all(): Subscription[] {
    return this.#sql<Subscription>(
      `SELECT endpoint, p256dh, auth, subject, hide_text AS hideText, told_until AS toldUntil
       FROM push_subscriptions`,
    ).all();
  }

  find(endpoint: string): Subscription | undefined {
    return this.all().find((each) => each.endpoint === endpoint);
  }

  markTold(endpoint: string, until: number): void {
    const update =
      'UPDATE push_subscriptions SET told_until = max(told_until, ?) WHERE endpoint = ?';
    this.#sql(update).run(until, endpoint);
  }

  remove(endpoint: string): void {
    this.#sql('DELETE FROM push_subscriptions WHERE endpoint = ?').run(endpoint);
  }

  removeDevice(deviceId: string): void {
    this.#sql('DELETE FROM push_subscriptions WHERE device_id = ?').run(deviceId);
  }
}

function assertUsable({ endpoint, keys }: PushRegistration): void {
  const url = URL.parse(endpoint);
  if (url?.protocol !== 'https:' && !(url?.protocol === 'http:' && isLoopback(url.hostname))) {
    throw new HoldallError('bad-request', 'endpoint must be an https address');
  }
  if (Buffer.from(keys.auth, 'base64url').length !== AUTH_BYTES) {
    throw new HoldallError('bad-request', `keys.auth must be ${AUTH_BYTES} bytes in base64url`);
  }
  const ours = createECDH('prime256v1');
  ours.generateKeys();
  try {
    ours.computeSecret(keys.p256dh, 'base64url');
  } catch (cause) {
    throw new HoldallError('bad-request', 'keys.p256dh must be a P-256 public key', { cause });
  }
}
