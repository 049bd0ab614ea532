import DOMPurify from 'dompurify';
import hljs from 'highlight.js/lib/common';

/** `language` is a name or a file extension. Gives nothing for one that is not known. */
export function highlight(code: string, language: string): DocumentFragment | undefined {
  if (!hljs.getLanguage(language)) return undefined;
  return DOMPurify.sanitize(hljs.highlight(code, { language, ignoreIllegals: true }).value, {
    ALLOWED_TAGS: ['span'],
    ALLOWED_ATTR: ['class'],
    RETURN_DOM_FRAGMENT: true,
  });
}
