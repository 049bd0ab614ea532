import { HoldallError } from '#protocol/errors';

/** By preference: every device plays the first, and the last passes for a video. */
const EXTENSIONS = { 'audio/mp4': 'm4a', 'audio/ogg': 'ogg', 'audio/webm': 'webm' };
const SPEECH_BITS_PER_SECOND = 48_000;

const CAUSES: Record<string, string> = {
  NotAllowedError: "The microphone is blocked. Allow it in the browser's settings for this site",
  NotFoundError: 'This device has no microphone',
  NotReadableError: 'The microphone is in use by another app',
};

export interface VoiceMemo {
  stop(): void;
  /** Resolves once it is stopped, or the microphone is taken away. */
  file: Promise<File>;
}

export async function recordVoiceMemo(): Promise<VoiceMemo> {
  const stream = await navigator.mediaDevices
    .getUserMedia({ audio: true })
    .catch((cause: DOMException) => {
      throw new HoldallError('forbidden', CAUSES[cause.name] ?? cause.message, { cause });
    });
  const [mimeType, extension = 'webm'] =
    Object.entries(EXTENSIONS).find(([type]) => MediaRecorder.isTypeSupported(type)) ?? [];
  const recorder = new MediaRecorder(stream, {
    mimeType,
    audioBitsPerSecond: SPEECH_BITS_PER_SECOND,
  });
  // Swedish dates are ISO dates, in local time.
  const name = `Voice memo ${new Date().toLocaleString('sv').replaceAll(':', '.')}.${extension}`;
  const parts: Blob[] = [];
  recorder.addEventListener('dataavailable', ({ data }) => parts.push(data));
  const file = new Promise<File>((resolve) => {
    recorder.addEventListener('stop', () => {
      for (const track of stream.getTracks()) track.stop();
      resolve(new File(parts, name, { type: mimeType }));
    });
  });
  recorder.start();
  return { stop: () => recorder.stop(), file };
}
