import stringWidth from 'string-width';

export type Tone = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan' | 'magenta';

export interface Span {
  text: string;
  tone?: Tone;
}

export type Paint = (text: string, tone: Tone | undefined) => string;

export function spaces(count: number): string {
  return ' '.repeat(Math.max(0, count));
}

/** Breaks only between words, so that a name or an id can still be copied. */
export function wrap(text: string, width: number): string[] {
  if (width === Infinity || stringWidth(text) <= width) return [text];
  const lines: string[] = [];
  let line: string | undefined;
  for (const word of text.split(' ')) {
    if (line !== undefined && stringWidth(`${line} ${word}`) > width) {
      lines.push(line);
      line = word;
    } else {
      line = line === undefined ? word : `${line} ${word}`;
    }
  }
  return [...lines, line ?? ''];
}
