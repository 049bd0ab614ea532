// What people add to a PDF is no part of its page's text: form fields, typing, notes and links.
import type { Box } from '../layout/rows';
import { boxOf, floatAt, OUT, outBox, pdfium, stringFrom, type Forms } from './pdfium';

export type Addition =
  /** Stands where it is on the page. */
  | { kind: 'text'; box: Box; text: string }
  | { kind: 'link'; box: Box; address: string }
  | { kind: 'strike'; boxes: Box[] }
  /** Follows the page's text, and quotes the words in `boxes`. */
  | { kind: 'note'; boxes: Box[]; label: string; text: string };

const SUBTYPE = { link: 2, typed: 3, struck: 12, popup: 16, field: 20 };
const LABELS: Record<number, string> = {
  1: 'Note',
  9: 'Highlight',
  10: 'Underline',
  11: 'Underline',
  12: 'Struck out',
  13: 'Stamp or picture',
  14: 'Insertion',
  15: 'Drawn by hand',
  17: 'Attached file',
  28: 'Marked for redaction',
};
const FIELD = { button: 1, box: 2, radio: 3, signature: 7 };
const HIDDEN = 2;

export function additionsOf(pdf: number, page: number, forms: Forms): Addition[] {
  const count = pdfium.FPDFPage_GetAnnotCount(page);
  const all = Array.from({ length: count }, (_, at) => pdfium.FPDFPage_GetAnnot(page, at));
  try {
    const shown = all.filter((each) => each && !(pdfium.FPDFAnnot_GetFlags(each) & HIDDEN));
    const fields = shown.filter((each) => pdfium.FPDFAnnot_GetSubtype(each) === SUBTYPE.field);
    const filled = (form: number): Addition[] => fields.flatMap((field) => fieldOf(form, field));
    return [
      ...shown.filter((each) => !fields.includes(each)).flatMap((each) => additionOf(pdf, each)),
      ...(fields.length > 0 ? forms.with(page, filled) : []),
    ];
  } finally {
    for (const annotation of all) if (annotation) pdfium.FPDFPage_CloseAnnot(annotation);
  }
}

function valueOf(annotation: number, key: string): string {
  return stringFrom((at, size) => pdfium.FPDFAnnot_GetStringValue(annotation, key, at, size));
}

function rectOf(annotation: number): Box {
  pdfium.FPDFAnnot_GetRect(annotation, OUT);
  return outBox();
}

function additionOf(pdf: number, annotation: number): Addition[] {
  const subtype = pdfium.FPDFAnnot_GetSubtype(annotation);
  if (subtype === SUBTYPE.popup) return [];
  if (subtype === SUBTYPE.link) {
    const action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(annotation));
    const address = stringFrom((at, n) => pdfium.FPDFAction_GetURIPath(pdf, action, at, n), 'utf8');
    return address ? [{ kind: 'link', box: rectOf(annotation), address }] : [];
  }
  const rich = (): string => valueOf(annotation, 'RC').replace(/(<[^>]*>\s*)+/g, ' ');
  const text = valueOf(annotation, 'Contents') || rich().trim();
  if (subtype === SUBTYPE.typed) {
    const typed = text ? `[Typed on the page: ${text}]` : '[Typed on the page: see its picture]';
    return [{ kind: 'text', box: rectOf(annotation), text: typed }];
  }
  const boxes = Array.from(
    { length: pdfium.FPDFAnnot_CountAttachmentPoints(annotation) },
    (_, at) => {
      pdfium.FPDFAnnot_GetAttachmentPoints(annotation, at, OUT);
      const [xs, ys] = [[0, 2, 4, 6].map(floatAt), [1, 3, 5, 7].map(floatAt)];
      return boxOf(Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys));
    },
  );
  const author = valueOf(annotation, 'T');
  const label = `${LABELS[subtype] ?? 'Drawn mark'}${author && ` by ${author}`}`;
  const note: Addition = { kind: 'note', boxes, label, text: text || valueOf(annotation, 'Subj') };
  return subtype === SUBTYPE.struck ? [note, { kind: 'strike', boxes }] : [note];
}

function fieldOf(form: number, field: number): Addition[] {
  type Getter = (form: number, field: number, at: number, size: number) => number;
  const ask = (get: Getter): string => stringFrom((at, size) => get(form, field, at, size));
  const type = pdfium.FPDFAnnot_GetFormFieldType(form, field);
  if (type === FIELD.button) return [];
  let name =
    ask(pdfium.FPDFAnnot_GetFormFieldAlternateName) ||
    ask(pdfium.FPDFAnnot_GetFormFieldName) ||
    valueOf(field, 'T');
  let value = ask(pdfium.FPDFAnnot_GetFormFieldValue) || valueOf(field, 'V');
  if (type === FIELD.box || type === FIELD.radio) {
    if (type === FIELD.radio) name += `, ${ask(pdfium.FPDFAnnot_GetFormFieldExportValue)}`;
    value = pdfium.FPDFAnnot_IsChecked(form, field) ? 'ticked' : 'not ticked';
  } else if (type === FIELD.signature) {
    value = pdfium.FPDFAnnot_HasKey(field, 'V') ? 'has a digital signature' : 'not signed';
  } else {
    // A list stores codes, and shows their labels.
    const chosen = Array.from({ length: pdfium.FPDFAnnot_GetOptionCount(form, field) }, (_, n) =>
      pdfium.FPDFAnnot_IsOptionSelected(form, field, n)
        ? [stringFrom((at, size) => pdfium.FPDFAnnot_GetOptionLabel(form, field, n, at, size))]
        : [],
    );
    value = chosen.flat().join(', ') || value;
  }
  const text = value ? `[Field ${name}: ${value}]` : `[Field ${name} is empty]`;
  return [{ kind: 'text', box: rectOf(field), text }];
}
