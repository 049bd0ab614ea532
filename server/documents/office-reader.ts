import { readOffice } from './office/read-office';
import { noSuch, type Reader } from './reader';

export const reader: Reader = {
  markdown: async (bytes, extension) => (await readOffice(bytes, `file${extension}`)).markdown,

  async picture(bytes, { number, extension }) {
    const { pictures } = await readOffice(bytes, `file${extension}`);
    const picture = pictures[number - 1];
    if (!picture) throw noSuch('picture', number, pictures.length);
    return (await import('./image')).openImage(picture.read());
  },
};
