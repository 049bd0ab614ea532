import * as z from 'zod';
import { escapeMarks } from '#protocol/document-marks';
import type { ReadableFile } from '../../storage/durable';
import type { SoundPart } from '../jobs';

export interface Recording {
  file: ReadableFile;
  size: number;
  signal: AbortSignal;
  /** Nobody has asked for it yet. */
  isBackground: boolean;
  /** Its sound from that second on, as far as an endpoint takes it at once. */
  partFrom: (seconds: number) => Promise<SoundPart | undefined>;
}

/** OpenAI's `verbose_json`. Its `json` has only `text`, and only Whisper here gives `notes`. */
export const Transcript = z
  .object({
    text: z.string().nullish(),
    language: z.string().nullish(),
    duration: z.coerce.number().nullish(),
    segments: z.array(z.object({ start: z.number(), text: z.string() })).nullish(),
    notes: z.array(z.string()).default([]),
  })
  .refine(({ text, segments }) => typeof text === 'string' || segments);
export type Transcript = z.infer<typeof Transcript>;

export function markdownOf(transcript: Transcript, model: string): string {
  const { text, language, duration, segments, notes } = transcript;
  const spoken = segments?.length
    ? segments.map(({ start, text }) => text.trim() && `[${clock(start)}] ${oneLine(text)}`)
    : oneLine(text ?? '').split(/(?<=[.?!]) |(?<=[。？！])/);
  const lines = spoken.filter(Boolean);
  const facts = [
    duration && `Length ${clock(duration)}`,
    language && `Language: ${language}`,
    lines.length > 0 && !segments?.length && 'It gives no times',
  ];
  const heading = [`Transcribed by ${model}, which can mishear`, ...facts.filter(Boolean)];
  const body = lines.length > 0 ? escapeMarks(lines.join('\n')) : '[No speech was heard]';
  return `${[`[${heading.join('. ')}]`, body, ...notes.map((note) => `[${note}]`)].join('\n')}\n`;
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

/** 0:07, 12:40 or 1:02:03. */
function clock(seconds: number): string {
  return new Date(seconds * 1000)
    .toISOString()
    .slice(11, 19)
    .replace(/^(00:)?0?/, '');
}
