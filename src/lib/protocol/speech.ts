/**
 * `GET /api/settings/speech`: how recordings are transcribed. `POST` begins to install Whisper, and
 * the notice `settings` follows its steps.
 */
export interface SpeechStatus {
  state: 'endpoint' | 'installed' | 'missing' | 'installing' | 'failed' | 'unavailable';
  /** What is used, what would be fetched, the step under way, or what is wrong. */
  detail: string;
}
