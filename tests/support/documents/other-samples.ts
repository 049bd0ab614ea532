import { msg, ppt, storedRtf } from './binary';
import { openDocument, p } from './open-document';
import { docx, pptx, shape } from './open-xml';
import { FACTS, zipped, type Files, type Sample } from './sample';

const SLIDES = [
  { title: 'Orchard plan', body: 'Plant 240 pear trees', notes: 'Mention the frost' },
  { title: 'Fallback', body: 'Sell the field', notes: 'Only if asked', isHidden: true },
];
const IN_ORDER =
  /Orchard plan[^]*240 pear trees[^]*Mention the frost[^]*Fallback[^]*Sell the field/;
const line = (...runs: string[]) =>
  `<a:p>${runs.map((run) => `<a:r>${run.startsWith('<') ? run : `<a:t>${run}</a:t>`}</a:r>`).join('')}</a:p>`;
const frame = (role: string, text: string) =>
  `<draw:frame presentation:class="${role}" svg:width="9cm" svg:height="2cm"><draw:text-box>${p(text)}</draw:text-box></draw:frame>`;
const DECKS = {
  pptx: () =>
    pptx(
      SLIDES.map(({ title, body, notes, isHidden }) => ({
        shapes: shape('title', line(title)) + shape('body', line(body)),
        notes: line(notes),
        isHidden,
      })),
    ),
  ppt: () => ppt(SLIDES),
  odp: () =>
    openDocument(
      'presentation',
      SLIDES.map(
        ({ title, body, notes, isHidden }) =>
          `<draw:page draw:style-name="${isHidden ? 'off' : 'on'}">${frame('title', title)}${frame('outline', body)}<presentation:notes>${frame('notes', notes)}</presentation:notes></draw:page>`,
      ).join(''),
      {
        styles:
          '<style:style style:name="off" style:family="drawing-page"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>',
      },
    ),
};

export function epub(chapters: string[], files: Files = {}) {
  const items = chapters.map(
    (_, at) =>
      `<item id="c${at}" href="part%20${9 - at}.xhtml" media-type="application/xhtml+xml"/>`,
  );
  return zipped({
    mimetype: 'application/epub+zip',
    'META-INF/container.xml':
      '<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile full-path="book/book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>',
    'book/book.opf': `<package xmlns="http://www.idpf.org/2007/opf" version="3.0"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>The Ferry</dc:title></metadata><manifest>${items.join('')}<item id="css" href="style.css" media-type="text/css"/></manifest><spine>${chapters.map((_, at) => `<itemref idref="c${at}"/>`).join('')}</spine></package>`,
    ...Object.fromEntries(
      chapters.map((body, at) => [
        `book/part ${9 - at}.xhtml`,
        `<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>${body}</body></html>`,
      ]),
    ),
    'book/style.css': 'span.old { text-decoration: line-through } .up { vertical-align: super }',
    ...files,
  });
}

export function eml(...parts: [headers: string, body: string | Buffer][]) {
  const encoded = parts.map(([headers, body]) =>
    typeof body === 'string'
      ? `--b\n${headers}\n\n${body}\n`
      : `--b\n${headers}\nContent-Transfer-Encoding: base64\n\n${body.toString('base64')}\n`,
  );
  const headers =
    'From: Desk <desk@example.org>\nDate: Mon, 5 Jan 2026 23:30:00 -0500\nSubject: =?UTF-8?Q?R=C3=A9servation?=\nMIME-Version: 1.0';
  return Buffer.from(
    `${headers}\nContent-Type: multipart/mixed; boundary=b\n\n${encoded.join('')}--b--\n`.replaceAll(
      '\n',
      '\r\n',
    ),
  );
}

const terms = () => docx('<w:p><w:r><w:t>Cancel by Friday.</w:t></w:r></w:p>');
const SENDER = { '0037': 'Réservation', '0C1A': 'Desk', '0C1F': 'desk@example.org' };

export const OTHER_SAMPLES: Sample[] = [
  ...Object.entries(DECKS).flatMap(([extension, make]) => [
    { name: `notes.${extension}`, make, has: [IN_ORDER] },
    {
      name: `hidden-slide.${extension}`,
      make,
      has: [/slide\D{0,10}2[^]*Fallback/i, /frost[^]*hidden/i],
    },
  ]),
  {
    name: 'marks.pptx',
    make: () =>
      pptx([
        {
          shapes: shape(
            'body',
            line(
              '<a:rPr strike="sngStrike"/><a:t>450</a:t>',
              '380 for 10',
              '<a:rPr baseline="30000"/><a:t>6</a:t>',
              '<a:rPr><a:hlinkClick r:id="link"/></a:rPr><a:t> terms</a:t>',
            ),
          ),
        },
      ]),
    has: [FACTS.struck, FACTS.raised, 'https://example.org/terms'],
  },
  {
    name: 'chapters.epub',
    make: () =>
      epub(['<h1>Departure</h1><p>It left at six.</p>', '<h1>Arrival</h1><p>Nobody came.</p>']),
    has: [/Departure[^]*left at six[^]*Arrival[^]*Nobody came/],
  },
  {
    name: 'marks.epub',
    make: () => epub(['<p><s>450</s>380 for 10<sup>6</sup></p>']),
    has: [FACTS.struck, FACTS.raised],
  },
  {
    name: 'classes.epub',
    make: () => epub(['<p><span class="old">450</span>380 for 10<span class="x up">6</span></p>']),
    has: [FACTS.struck, FACTS.raised],
  },
  {
    name: 'quoted-printable.eml',
    make: () =>
      eml([
        'Content-Type: text/plain; charset=windows-1252\nContent-Transfer-Encoding: quoted-printable',
        'La chambre co=FBte 135 =80 la n=\nuit.',
      ]),
    has: ['Réservation', 'desk@example.org', 'coûte 135 € la nuit'],
  },
  {
    name: 'attachment.eml',
    make: () =>
      eml(
        [
          'Content-Type: text/html; charset=utf-8',
          Buffer.from('<style>p{color:red}</style><p>Voilà the terms.</p>'),
        ],
        [
          "Content-Type: application/octet-stream\nContent-Disposition: attachment; filename*=UTF-8''g%C3%A9n%C3%A9ral.docx",
          terms(),
        ],
      ),
    has: ['Voilà the terms.', 'général.docx'],
    lacks: ['color:red', 'UEsDB'],
  },
  {
    name: 'attachment.msg',
    make: () => msg({ ...SENDER, 1000: 'La chambre coûte 135 €.' }, { 'terms.docx': terms() }),
    has: ['Réservation', 'desk@example.org', 'coûte 135 €', 'terms.docx'],
  },
  {
    name: 'wrapped-html.msg',
    make: () =>
      msg({
        ...SENDER,
        1009: storedRtf(
          String.raw`{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <p>}\htmlrtf {\htmlrtf0 Co\'fbt: 10{\*\htmltag84 <sup>}6{\*\htmltag92 </sup>}\htmlrtf\par}\htmlrtf0{\*\htmltag72 </p>}}`,
        ),
      }),
    has: ['Coût', FACTS.raised],
    lacks: ['Arial'],
  },
  {
    name: 'listing.zip',
    make: () => zipped({ 'export/orders.csv': 'id\n1\n', 'export/报告.txt': 'ok' }),
    has: ['orders.csv', '报告.txt'],
  },
];
