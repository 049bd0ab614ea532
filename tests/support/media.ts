import type { Page } from '@playwright/test';

/** A WAV file of 8-bit mono silence. */
export function silence(seconds: number) {
  const rate = 8000;
  const file = Buffer.alloc(44 + rate * seconds, 0x80);
  file.write('RIFF----WAVEfmt \x10\0\0\0\x01\0\x01\0--------\x01\0\x08\0data', 'latin1');
  file.writeUInt32LE(file.length - 8, 4);
  file.writeUInt32LE(rate, 24);
  file.writeUInt32LE(rate, 28);
  file.writeUInt32LE(file.length - 44, 40);
  return file;
}

/** A film of a few frames, 64 pixels wide, recorded by the browser itself. */
export async function webmFrom(page: Page) {
  const bytes = await page.evaluate(async () => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 64, height: 48 });
    const paint = canvas.getContext('2d')!;
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: 'video/webm' });
    const parts: Blob[] = [];
    recorder.ondataavailable = ({ data }) => data.size > 0 && parts.push(data);
    recorder.start(20);
    for (let hue = 0; parts.length < 3; hue += 20) {
      paint.fillStyle = `hsl(${hue} 50% 50%)`;
      paint.fillRect(0, 0, 64, 48);
      await new Promise(requestAnimationFrame);
    }
    await new Promise((resolve) => Object.assign(recorder, { onstop: resolve }).stop());
    return [...new Uint8Array(await new Blob(parts).arrayBuffer())];
  });
  return Buffer.from(bytes);
}

/** 96 × 64 pixels of teal. */
export const HEIC = Buffer.from(
  'AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAVZtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAACJpbG9jAAAAAERAAAEAAQAAAAABegABAAAAAAAAABsAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABodmMxAAAAAA5waXRtAAAAAAABAAAA1mlwcnAAAAC3aXBjbwAAAHhodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoDCBBZbqSSmubgIaDAgAAAMAyAAAAwAIQGIAAQAHRAHBcrAiQAAAABNjb2xybmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAABgAAAAQAAAABBwaXhpAAAAAAMICAgAAAAXaXBtYQAAAAAAAAABAAEEgQIDBAAAACNtZGF0AAAAFygBrxmA93yFN//2zMEc0dv9fBXitCs8',
  'base64',
);
