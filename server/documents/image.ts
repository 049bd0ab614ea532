import sharp from 'sharp';
import { MiB } from '#protocol/limits';
import { LONGEST_SIDE } from './formats';

const LARGEST_PNG_BYTES = MiB;

/** Upright, reduced and without metadata. Drawings stay lossless while that keeps them small. */
export async function* convert(bytes: Buffer): AsyncGenerator<Buffer> {
  const original = sharp(bytes, { failOn: 'truncated' });
  const { format, compression } = await original.metadata();
  if (compression === 'hevc') {
    throw new Error('HEIC photos are not supported, so convert it to JPEG');
  }
  const reduced = original
    .rotate()
    .resize(LONGEST_SIDE, LONGEST_SIDE, { fit: 'inside', withoutEnlargement: true })
    .flatten({ background: 'white' });
  const png = format === 'jpeg' ? undefined : await reduced.clone().png().toBuffer();
  yield png && png.length <= LARGEST_PNG_BYTES
    ? png
    : await reduced.jpeg({ quality: 85 }).toBuffer();
}
