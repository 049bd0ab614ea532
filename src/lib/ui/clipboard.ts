export async function copyText(text: string, html?: string): Promise<void> {
  if (isSecureContext) {
    if (!html) return navigator.clipboard.writeText(text);
    return navigator.clipboard.write([
      new ClipboardItem({ 'text/plain': text, 'text/html': html }),
    ]);
  }

  // Plain HTTP has no Clipboard API, only the older command and its event.
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    if (html) event.clipboardData?.setData('text/html', html);
    event.preventDefault();
  };
  document.addEventListener('copy', fill);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  if (!copied) throw new Error('The browser refused to copy. Select the text and copy it by hand.');
}

/** What these elements show, without the app's controls and whatever is marked `data-no-copy`. */
export function htmlOf(...elements: Element[]): string {
  const copy = document.createElement('div');
  copy.append(...elements.map((element) => element.cloneNode(true)));
  const each = (selector: string, change: (found: Element) => void): void =>
    copy.querySelectorAll(selector).forEach(change);
  each('[data-no-copy], .katex-html, .caption, button:has(svg)', (found) => found.remove());
  each('button', (found) => found.replaceWith(...found.childNodes));
  // These addresses mean nothing outside the app.
  each('img:not([src^="data:"])', (found) => found.replaceWith(found.getAttribute('alt') ?? ''));
  each('[class]', (found) => found.removeAttribute('class'));
  return copy.innerHTML;
}
