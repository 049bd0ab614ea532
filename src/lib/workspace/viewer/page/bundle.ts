// A previewed page may request nothing, so every file that it names is put into it as a data URL.
import { parentOf } from '#protocol/paths';
import { dataUrlOf, type PageFiles } from './page-files';
import { prelude } from './prelude';

const SELF_CONTAINED = /^\s*(data:|blob:|about:|#|$)/i;
const IN_STYLE = /(?<=@import\s*)(["'])(.+?)\1|url\(\s*(?:(["'])(.*?)\3|([^\s"')]*))\s*\)/gi;
const IMPORT = /(?<=\b(?:from|import)\s*\(?\s*)(["'])(\.{1,2}\/[^"'\n]+)\1/g;
const ADDRESSES = [
  ['img, source, video, audio, track, input', 'src'],
  ['video', 'poster'],
  ['image', 'href'],
  ['image', 'xlink:href'],
] as const;
/** Each would connect or navigate, or else change what an address means. */
const DROPPED = `base, meta[http-equiv], link:not([rel~="stylesheet" i]), iframe, frame,
  template[shadowrootmode]`;
/** It follows the prelude, which so runs alone. No page can lift a policy. */
const NO_SCRIPTS = `<meta http-equiv="Content-Security-Policy" content="script-src 'none'">`;

/** Parsed in `host`, whose policy has nothing to report about the page's inline handlers. */
export function bundlePage(
  html: string,
  files: PageFiles,
  host: Document,
  runsScripts: boolean,
): Promise<string> {
  const page = new host.defaultView!.DOMParser().parseFromString(html, 'text/html');
  return new Bundle(files).of(page, runsScripts);
}

class Bundle {
  /** Modules may import each other in a ring, so they go by name, through an import map. */
  readonly #imports: Record<string, string> = {};

  constructor(private readonly files: PageFiles) {}

  async of(page: Document, runsScripts: boolean): Promise<string> {
    const { folder } = this.files;
    const all = (selector: string): Element[] => [...page.querySelectorAll(selector)];
    const rewrite = (selector: string, name: string, change: (old: string) => Promise<string>) =>
      all(selector).map(async (element) => {
        const old = element.getAttribute(name);
        if (old) element.setAttribute(name, await change(old));
      });

    for (const element of all(DROPPED)) element.remove();
    for (const element of all('link')) element.setAttribute('rel', 'stylesheet');
    // Of a picture's several sizes, the one in `src` will do.
    for (const element of all('[srcset]')) element.removeAttribute('srcset');
    for (const element of all('[integrity]')) element.removeAttribute('integrity');
    await Promise.all([
      ...ADDRESSES.flatMap(([selector, name]) => rewrite(selector, name, (url) => this.#file(url))),
      ...rewrite('link', 'href', (url) => this.#file(url)),
      ...rewrite('[style*="url(" i]', 'style', (css) => this.#style(css, folder)),
      ...rewrite('script:not([type="module"])', 'src', (url) => this.#file(url)),
      ...rewrite('script[type="module"]', 'src', (url) => this.#module(url, folder)),
      ...all('style').map(async (style) => {
        style.textContent = await this.#style(style.textContent, folder);
      }),
      ...all('script[type="module"]').map(async (script) => {
        script.textContent = await this.#code(script.textContent, folder);
      }),
    ]);

    const imports = JSON.stringify({ imports: this.#imports }).replaceAll('<', '\\u003c');
    const map = Object.keys(this.#imports).length > 0;
    // With this base, a link to "#part" stays in the page.
    const start = `<base href="about:srcdoc"><script>(${prelude})()</script>`;
    const modules = map ? `<script type="importmap">${imports}</script>` : '';
    const head = start + (runsScripts ? modules : NO_SCRIPTS);
    return `<!doctype html>${head}${page.documentElement.outerHTML}`;
  }

  /** `within` holds the style sheets that have led here. */
  async #file(address: string, folder = this.files.folder, within: string[] = []): Promise<string> {
    if (SELF_CONTAINED.test(address)) return address;
    const path = this.files.pathOf(address, folder) ?? '';
    const file = within.includes(path) ? undefined : await this.files.named(address, folder);
    if (!file) return 'data:,';
    if (!file.type.startsWith('text/css')) return dataUrlOf(file);
    const css = await this.#style(await file.text(), parentOf(path), [...within, path]);
    return dataUrlOf(new Blob([css], { type: file.type }));
  }

  #style(css: string, folder: string, within: string[] = []): Promise<string> {
    return replaceEach(css, IN_STYLE, async ([whole, , imported, , quoted, bare]) => {
      const address = imported ?? quoted ?? bare ?? '';
      if (SELF_CONTAINED.test(address)) return whole;
      return `url("${await this.#file(address, folder, within)}")`;
    });
  }

  async #module(address: string, folder: string): Promise<string> {
    if (SELF_CONTAINED.test(address)) return address;
    const source = `import ${JSON.stringify(await this.#nameOf(address, folder))}`;
    return `data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`;
  }

  #code(source: string, folder: string): Promise<string> {
    return replaceEach(source, IMPORT, async ([, quote, address = '']) => {
      return `${quote}${await this.#nameOf(address, folder)}${quote}`;
    });
  }

  async #nameOf(address: string, folder: string): Promise<string> {
    const [path, file] = [
      this.files.pathOf(address, folder),
      await this.files.named(address, folder),
    ];
    if (!path || !file) return address;
    const name = `workspace/${encodeURIComponent(path).replaceAll("'", '%27')}`;
    if (name in this.#imports) return name;
    this.#imports[name] = '';
    const code = await this.#code(await file.text(), parentOf(path));
    this.#imports[name] = await dataUrlOf(new Blob([code], { type: file.type }));
    return name;
  }
}

async function replaceEach(
  text: string,
  pattern: RegExp,
  replace: (match: RegExpExecArray) => Promise<string>,
): Promise<string> {
  const replacements = await Promise.all(Array.from(text.matchAll(pattern), replace));
  let next = 0;
  return text.replace(pattern, () => replacements[next++]!);
}
