// A web page's main text. The file holds the page's address, and then its HTML in UTF-8.
import { isProbablyReaderable, Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import { OTHER_LINKS } from './line-window';
import { htmlBlocks } from './office/html';
import { headingOf, joinBlocks, plainLine } from './office/markdown';
import { Pictures } from './office/pictures';
import { noSuch, type Reader } from './reader';

type Page = ReturnType<typeof parseHTML>['document'];

const NOT_TEXT = 'script, style, svg, iframe, dialog, select, img[src^="data:"]';
const AROUND = 'nav, [role=navigation], [role=banner], [role=contentinfo], body > footer';
const NO_TEXT = '[This page has no text of its own. It may need scripts, which are not run.]';

export const reader: Reader = {
  markdown(bytes) {
    const end = bytes.indexOf('\n');
    // The wrapper gives a body to a page that leaves out its own tags, as HTML allows.
    const html = bytes.toString('utf8', end).replace(/<\/?(!doctype|html|head|body)\b[^>]*>/gi, '');
    const { document } = parseHTML(`<html><body>${html}</body></html>`);
    const title = document.querySelector('title')?.textContent?.trim();
    resolveLinks(document, bytes.toString('utf8', 0, end));
    const links = linksIn(document);
    const picture = (address: string, description = ''): string =>
      description && `![${plainLine(description)}](${address})`;
    const text = joinBlocks(htmlBlocks(mainPartOf(document), new Pictures(), picture)) || NO_TEXT;
    const heading = title && !text.startsWith('# ') ? [headingOf(1, plainLine(title))] : [];
    const shown = new Set(text.match(/(?<=\]\()[^\s)]+/g));
    const others = [...links].flatMap(([address, link]) => (shown.has(address) ? [] : `- ${link}`));
    const rest = others.length > 0 ? [[OTHER_LINKS, ...others].join('\n')] : [];
    return Promise.resolve(`${joinBlocks([...heading, text, ...rest])}\n`);
  },

  picture: (_, { number }) => Promise.reject(noSuch('picture', number, 0)),
};

/** The page's own word comes first: Readability suits articles, and drops lists and replies. */
function mainPartOf(page: Page): string {
  for (const element of page.querySelectorAll(`title, ${NOT_TEXT}, ${AROUND}`)) element.remove();
  const marked = [...page.querySelectorAll('main, [role=main]')].find(
    (element) => !element.hasAttribute('hidden') && element.textContent?.trim(),
  );
  const whole = (marked ?? page.body).innerHTML;
  if (marked || !isProbablyReaderable(page)) return whole;
  return new Readability(page).parse()?.content ?? whole;
}

/** As Markdown, by address. */
function linksIn(page: Page): Map<string, string> {
  return new Map(
    [...page.querySelectorAll('a[href^="http"]')].map((link) => {
      const address = link.getAttribute('href') ?? '';
      const words = link.textContent?.trim() || (link.getAttribute('aria-label') ?? '');
      return [address, `[${plainLine(words)}](${address})`];
    }),
  );
}

function resolveLinks(page: Page, address: string): void {
  const base = URL.parse(page.querySelector('base')?.getAttribute('href') ?? '', address)?.href;
  for (const element of page.querySelectorAll('a[href]:not([href^="#"]), img[src]')) {
    const name = element.localName === 'a' ? 'href' : 'src';
    const absolute = URL.parse(element.getAttribute(name) ?? '', base ?? address);
    if (absolute) element.setAttribute(name, absolute.href);
  }
}
