import type { Sharp } from 'sharp';
import { HoldallError } from '#protocol/errors';
import { formatCount } from '#protocol/format';

export interface PictureWish {
  /** A page, or where a format has no pages to draw, one of the pictures in it. From 1. */
  number: number;
  longestSide: number;
  extension: string;
  /** Leaves out what the Markdown already has as text. */
  isForOcr?: boolean;
}

/** What each format's reader offers inside a reader process. */
export interface Reader {
  markdown(bytes: Buffer, extension: string): Promise<string>;
  picture(bytes: Buffer, wish: PictureWish): Promise<Sharp>;
}

export function noSuch(noun: string, number: number, count: number): HoldallError {
  const has = `this file has ${formatCount(count, noun)}`;
  return new HoldallError('bad-request', `There is no ${noun} ${number}: ${has}`);
}
