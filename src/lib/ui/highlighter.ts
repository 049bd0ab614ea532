import DOMPurify from 'dompurify';
import hljs from 'highlight.js/lib/common';

/** `language` is a name or a file extension. Gives null for one that is not known. */
export function highlight(code: string, language: string): DocumentFragment | null {
  if (!hljs.getLanguage(language)) return null;
  return DOMPurify.sanitize(hljs.highlight(code, { language, ignoreIllegals: true }).value, {
    ALLOWED_TAGS: ['span'],
    ALLOWED_ATTR: ['class'],
    RETURN_DOM_FRAGMENT: true,
  });
}
