import stringWidth from 'string-width';
import { QUOTED_PROGRAM } from '../../report/commands.ts';

export type Tone = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan' | 'magenta';

export interface TonedText {
  text: string;
  tone?: Tone;
}

export type Paint = (text: string, tone: Tone | undefined) => string;

/** A quoted command counts as one word: the first line of a broken one could run, and do more than the whole. */
const WORD = new RegExp(`\\(?${QUOTED_PROGRAM.source}.*?(?:\\.(?= [A-Z])|\\),(?= )|$)|(?<=^| )[^ ]*`, 'g');

export function spaces(count: number): string {
  return ' '.repeat(Math.max(0, count));
}

/** Breaks only between words, so that a name, an id or a command can still be copied. */
export function wrap(text: string, width: number): string[] {
  if (width === Infinity || stringWidth(text) <= width) return [text];
  const lines: string[] = [];
  let line: string | undefined;
  for (const word of text.match(WORD) ?? []) {
    if (line !== undefined && stringWidth(`${line} ${word}`) > width) {
      lines.push(line);
      line = word;
    } else {
      line = line === undefined ? word : `${line} ${word}`;
    }
  }
  return [...lines, line ?? ''];
}
