// Transcription by any server that has OpenAI's POST /audio/transcriptions.
import { Readable } from 'node:stream';
import { fileTypeFromBuffer } from 'file-type';
import { HoldallError, messageOf } from '#protocol/errors';
import { isLocal } from '#protocol/model';
import { newId } from '#protocol/schema';
import { readableOf, readAt, type ReadableFile } from '../../storage/durable';
import { dispatcherFor } from '../../storage/outbound';
import { chunksOf } from '../../workspace/disk/transfer';
import { HEAD_BYTES } from '../formats';
import type { SoundPart } from '../jobs';
import { Transcript, type Recording } from './transcript';

export interface Endpoint {
  url: string;
  key?: string;
  model: string;
}

interface Upload extends Pick<Recording, 'size' | 'signal'> {
  file: ReadableFile;
}

/** A server says nothing until it has heard the whole recording. */
const WAIT_MS = 60 * 60_000;
const MOST_BYTES = 25e6;
const UNKNOWN_TO_OPENAI = /^(mov|mkv|m4v|3gp|aac)$/;
/** OpenAI goes by the file's name, and knows these formats only under another. */
const NAMES: Record<string, string> = { opus: 'ogg', oga: 'ogg', m4b: 'm4a' };

/** OpenAI is retiring `whisper-1`, but the servers that people run themselves answer to that name. */
export function usualModelAt(url: string): string {
  return isLocal({ baseUrl: url }) ? 'whisper-1' : 'gpt-transcribe';
}

export async function transcribeAt(endpoint: Endpoint, recording: Recording): Promise<Transcript> {
  const { file, size, signal, partFrom } = recording;
  const { ext = '' } = (await fileTypeFromBuffer(await readAt(file, 0, HEAD_BYTES))) ?? {};
  let part = size > MOST_BYTES || UNKNOWN_TO_OPENAI.test(ext) ? await partFrom(0) : undefined;
  if (!part) return transcribeFile(endpoint, recording);
  const heard: Transcript[] = [];
  let from = 0;
  while (part) {
    const { bytes, next }: SoundPart = part;
    const one = await transcribeFile(endpoint, {
      file: readableOf(bytes),
      size: bytes.length,
      signal,
    });
    const segments = one.segments?.map(({ start, text }) => ({ start: from + start, text }));
    heard.push({ ...one, segments, duration: one.duration && from + one.duration });
    part = next ? await partFrom((from = next)) : undefined;
  }
  return {
    ...heard.at(-1)!,
    text: heard.map(({ text }) => text).join(' '),
    segments: heard.flatMap(({ segments }) => segments ?? []),
  };
}

async function transcribeFile(endpoint: Endpoint, recording: Upload): Promise<Transcript> {
  const it = `The transcription endpoint at ${new URL(endpoint.url).host}`;
  const ask = (format: string): Promise<{ status: number; text: string }> =>
    post(endpoint, recording, format).catch((cause: unknown) => {
      recording.signal.throwIfAborted();
      throw new HoldallError('unreachable', `${it} did not answer: ${messageOf(cause)}`, { cause });
    });
  let { status, text } = await ask(endpoint.model.startsWith('gpt-') ? 'json' : 'verbose_json');
  // Some models give no times, and refuse to be asked for them.
  if (status === 400 && /response_format|verbose_json/.test(text)) {
    ({ status, text } = await ask('json'));
  }
  if (status === 413) {
    const advice = 'Split the recording, or use Whisper on the server';
    throw new HoldallError('too-large', `${it} takes no recording of this size. ${advice}`);
  }
  const answer = jsonIn(text);
  const transcript = status === 200 ? Transcript.safeParse(answer).data : undefined;
  if (transcript) return transcript;
  const said = answer?.error?.message ?? text;
  const shown = (endpoint.key ? said.replaceAll(endpoint.key, '…') : said).slice(0, 300);
  throw new HoldallError('model-failed', `${it} gave no transcript (status ${status}): ${shown}`);
}

function jsonIn(text: string): { error?: { message?: string } } | undefined {
  try {
    return JSON.parse(text) as object;
  } catch {
    return undefined;
  }
}

/** The form is written here, as `FormData` would hold the whole recording in memory. */
async function post(
  { url, key, model }: Endpoint,
  { file, size, signal }: Upload,
  format: string,
): Promise<{ status: number; text: string }> {
  const { ext = 'mp3', mime = 'audio/mpeg' } =
    (await fileTypeFromBuffer(await readAt(file, 0, HEAD_BYTES))) ?? {};
  const boundary = newId();
  const field = (name: string): string =>
    `--${boundary}\r\nContent-Disposition: form-data; name="${name}"`;
  const head = Buffer.from(
    `${field('model')}\r\n\r\n${model}\r\n${field('response_format')}\r\n\r\n${format}\r\n` +
      `${field('file')}; filename="recording.${NAMES[ext] ?? ext}"\r\nContent-Type: ${mime}\r\n\r\n`,
  );
  const tail = Buffer.from(`\r\n--${boundary}--\r\n`);
  async function* form(): AsyncGenerator<Buffer> {
    yield head;
    for await (const chunk of chunksOf(file, 0, size)) yield Buffer.from(chunk);
    yield tail;
  }
  const { request } = await import('../../storage/undici');
  const { statusCode, body } = await request(`${url.replace(/\/+$/, '')}/audio/transcriptions`, {
    method: 'POST',
    headers: {
      'content-type': `multipart/form-data; boundary=${boundary}`,
      'content-length': String(head.length + size + tail.length),
      ...(key && { authorization: `Bearer ${key}` }),
    },
    body: Readable.from(form()),
    dispatcher: await dispatcherFor(url, WAIT_MS),
    signal,
  });
  return { status: statusCode, text: await body.text() };
}
