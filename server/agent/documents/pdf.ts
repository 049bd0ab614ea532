import { getDocumentProxy } from 'unpdf';

const NO_TEXT = '[No text on this page. If it is a scan, make a picture of it with pdftoppm.]';

/** Page by page, so that a reader who has enough need not wait for the rest. */
export async function* convert(bytes: Buffer): AsyncGenerator<string> {
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 });
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''));
    page.cleanup();
    yield `[Page ${number} of ${pdf.numPages}]\n${text.join('').trim() || NO_TEXT}\n`;
  }
}
