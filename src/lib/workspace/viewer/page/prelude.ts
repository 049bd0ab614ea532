/** What a previewed page says to the app. A `read` comes with a port for the answer. */
export type PageMessage = { read: string } | { open: string };

/**
 * Runs in a previewed page before its own scripts, and gives it what pages take for granted.
 * It is sent as source text, so it can use nothing from outside itself.
 */
export function prelude(): void {
  const isRelative = (url: string): boolean => !/^\s*([a-z][\w+.-]*:|\/|#|$)/i.test(url);
  const tell = (message: PageMessage, ...ports: MessagePort[]): void =>
    top?.postMessage(message, '*', ports);
  /** Gives a data URL, or else the address as it was, which then fails in the usual way. */
  const read = (url: string): Promise<string> =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }: MessageEvent<string | undefined>) => resolve(data ?? url);
      tell({ read: url }, port2);
    });

  const nativeFetch = fetch;
  window.fetch = async (input, init) =>
    nativeFetch(typeof input === 'string' && isRelative(input) ? await read(input) : input, init);

  window.XMLHttpRequest = class extends XMLHttpRequest {
    #address?: Promise<string>;

    override open(method: string, url: string | URL): void {
      this.#address = isRelative(String(url)) ? read(String(url)) : undefined;
      super.open(method, this.#address ? 'data:,' : url);
    }

    override send(body?: XMLHttpRequestBodyInit): void {
      if (!this.#address) return super.send(body);
      void this.#address.then((address) => {
        super.open('GET', isRelative(address) ? 'about:blank' : address);
        super.send();
      });
    }
  };

  // A picture that a script has placed first fails, and then gets its file.
  addEventListener(
    'error',
    ({ target }) => {
      if (!(target instanceof HTMLImageElement)) return;
      const url = target.getAttribute('src') ?? '';
      if (isRelative(url)) void read(url).then((data) => data !== url && (target.src = data));
    },
    true,
  );

  addEventListener('click', (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    const href = link?.getAttribute('href');
    if (!href || event.defaultPrevented || /^\s*(#|javascript:)/i.test(href)) return;
    event.preventDefault();
    tell({ open: href });
  });

  // A form cannot be sent, and trying would put an error in the page's place.
  addEventListener('submit', (event) => {
    if ((event.target as HTMLFormElement).method !== 'dialog') event.preventDefault();
  });

  // With no origin these throw, which would stop many a page at its first line.
  for (const name of ['localStorage', 'sessionStorage']) {
    const items = new Map<string, string>();
    const value = {
      getItem: (key: string) => items.get(key) ?? null,
      setItem: (key: string, item: unknown) => void items.set(key, String(item)),
      removeItem: (key: string) => void items.delete(key),
      clear: () => items.clear(),
      key: (index: number) => [...items.keys()][index] ?? null,
      get length() {
        return items.size;
      },
    };
    Object.defineProperty(window, name, { value });
  }

  // No content policy covers these, and the user may run a page without `Connection-Allowlist`.
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection']) {
    Reflect.deleteProperty(window, name);
  }
  // A frame of the page's own would have them again. It is removed before it can load.
  new MutationObserver(() => {
    for (const frame of document.querySelectorAll('iframe, frame')) frame.remove();
  }).observe(document, { childList: true, subtree: true });
}
