// Signing in, devices, script tokens and the server's own settings, as they travel over HTTP.
import * as z from 'zod/mini';

/** The close code of a socket whose credential was revoked. */
export const REVOKED_CLOSE_CODE = 4401;

/** Carries the app's device key. A socket, which can set no header, has it as its subprotocol. */
export const KEY_HEADER = 'holdall-key';
export const KEY_PROTOCOL = 'holdall-key.';

const Name = z.string().check(z.trim(), z.minLength(1), z.maxLength(100));

/** `GET /api/health`, which needs no credential. */
export interface Health {
  status: 'ok';
  /** What to type on the server for a new sign-in link. */
  linkCommand: string;
}

/**
 * `POST /api/session` sets the device cookie and answers a `Caller`. `code` is what follows
 * `#token=` in a link, or a typed pairing code. `name` defaults to the browser and system.
 */
export const SignIn = z.object({
  code: z.string().check(z.maxLength(1024)),
  name: z.optional(Name),
});
export type SignIn = z.infer<typeof SignIn>;

/** `GET /api/session` says who is asking, or answers 401. `DELETE` signs the device out. */
export interface Caller {
  id: string;
  name: string;
  /** `owner` holds `HOLDALL_TOKEN`. A `token` cannot change settings or answer approvals. */
  kind: 'device' | 'token' | 'owner';
}

/** Listed by `GET /api/devices` and `GET /api/tokens`; `DELETE` on `…/:id` revokes one. */
export interface Credential {
  id: string;
  name: string;
  createdAt: number;
  lastSeenAt: number | null;
  /** The one that made this request. */
  current: boolean;
  /** The names of what it made, and what those made: `DELETE` with `?made` revokes them too. */
  made: string[];
}

/** The body that makes a token, and that renames a device or a token by `PATCH` on `…/:id`. */
export const Naming = z.object({ name: Name });

/** `POST /api/tokens`. The token is never shown again. */
export interface IssuedToken {
  id: string;
  name: string;
  token: string;
}

/** `POST /api/pairings`. Using either the link or the code spends both. */
export interface Pairing {
  link: string;
  /** To be typed, such as `7K3M-9QXD`. */
  code: string;
  /** By the server's clock. */
  expiresAt: number;
  /** For a device to count down by, as its own clock may be wrong. */
  expiresInMs: number;
  /** True where the link names this machine alone, so that no phone can open it. */
  isLocalOnly: boolean;
}

/** `GET /api/server`. */
export interface ServerInfo {
  version: string;
  /** The address to give to other devices and to MCP clients, with no trailing slash. */
  url: string;
}

/** `PUT /api/settings/extensions` takes this, and answers an `ExtensionSetting` as `GET` does. */
export const ExtensionChange = z.object({ list: z.string().check(z.maxLength(4096)) });
export interface ExtensionSetting {
  list: string;
  /** Set by `HOLDALL_ALLOWED_EXTENSIONS`, which the app cannot override. */
  isFixed: boolean;
}
