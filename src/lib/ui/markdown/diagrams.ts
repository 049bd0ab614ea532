// Mermaid lays a diagram out in a live page, where its text could name pictures and styles to load.
// So it works in a frame that may fetch nothing, and what it draws is shown as an image (S4).
// The bundle is Mermaid's own: building one would slow every build of the app.
import bundleUrl from '@mermaid-js/tiny/dist/mermaid.tiny.js?url';

interface Mermaid {
  initialize(config: object): void;
  render(id: string, source: string): Promise<{ svg: string }>;
}

export interface Drawing {
  url: string;
  width: number;
  height: number;
}

const SLICES = '2f8f80 4a7fd0 b5762a 9a62c7 c2564f 5f9440 b85a94 6b7f95'.split(' ');
const DARK_PIE = {
  ...Object.fromEntries(
    Array.from({ length: 12 }, (_, at) => [`pie${at + 1}`, `#${SLICES[at % 8]}`]),
  ),
  pieOpacity: '1',
  pieSectionTextColor: '#fff',
};

let loading: Promise<Mermaid> | undefined;
let drawn = 0;

export async function draw(source: string, isDark: boolean): Promise<Drawing> {
  const mermaid = await (loading ??= load());
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: 'strict',
    suppressErrorRendering: true,
    htmlLabels: false,
    // A diagram can change any setting but these and Mermaid's own list.
    secure: ['htmlLabels', 'themeCSS', 'dompurifyConfig'],
    theme: isDark ? 'dark' : 'neutral',
    // The dark theme's own slices are all but black.
    themeVariables: isDark ? DARK_PIE : {},
    fontFamily: 'system-ui, sans-serif',
  });
  const { svg: markup } = await mermaid.render(`diagram-${++drawn}`, source);
  // It is written as HTML, and an image must be XML with a size of its own.
  const svg = new DOMParser().parseFromString(markup, 'text/html').querySelector('svg');
  if (!svg) throw new Error('Nothing was drawn');
  const { width, height } = svg.viewBox.baseVal;
  svg.setAttribute('width', String(width));
  svg.setAttribute('height', String(height));
  const xml = new XMLSerializer().serializeToString(svg).toWellFormed();
  return { url: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(xml)}`, width, height };
}

async function load(): Promise<Mermaid> {
  const script = new URL(bundleUrl, location.href).href;
  const policy = `default-src 'none'; script-src ${script}; style-src 'unsafe-inline'`;
  const frame = document.createElement('iframe');
  frame.srcdoc = `<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${policy}"><script src="${script}"></script>`;
  // Not `display: none`: text must be laid out to be measured.
  frame.style.cssText = 'position: fixed; top: 0; right: 100%; width: 800px; visibility: hidden';
  await new Promise((resolve) => {
    frame.addEventListener('load', resolve);
    document.body.append(frame);
  });
  const { mermaid } = frame.contentWindow as { mermaid?: Mermaid };
  if (mermaid) return mermaid;
  frame.remove();
  loading = undefined;
  throw new Error('The first diagram on a device needs the server');
}
