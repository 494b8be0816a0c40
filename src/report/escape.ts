/** What can move a cursor, reorder text or hide in it. The joiners that emoji and some scripts need are left alone. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\u200b\u2060\ufeff]/gu;

/** The same, less what `JSON.stringify` escapes itself or uses for layout. */
const UNSAFE_IN_JSON = /[\u007f-\u009f\p{Bidi_Control}\u2028\u2029\u200b\u2060\ufeff]/gu;

/** Inline syntax, and what GitHub turns into links, mentions, emoji and mathematics. */
const MARKDOWN_SYNTAX = /[\\`*_[\]<>|~&#$@]|(?<!\d):(?=\S)|:(?=[^\s\d])|(?<=www)\./gi;

/** One line that a terminal shows as it is. Control characters become visible, as in `\u001b`. */
export function plainText(text: string): string {
  return text.replace(/\r?\n|\t/g, ' ').replace(UNSAFE, codeOf);
}

/** As `plainText`, for a message that has line breaks of its own. */
export function plainLines(text: string): string {
  return text.split(/\r?\n/).map(plainText).join('\n');
}

/** One line that Markdown shows as it is, in a paragraph, a list or a table cell. */
export function markdownText(text: string): string {
  return plainText(text)
    .trim()
    .replace(MARKDOWN_SYNTAX, '\\$&')
    .replace(/^[-+=]|(?<=^\d+)[.)](?= |$)/, '\\$&');
}

/** JSON that parses to the same value and is safe to print. */
export function jsonText(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(UNSAFE_IN_JSON, codeOf);
}

function codeOf(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
