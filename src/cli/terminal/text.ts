import stringWidth from 'string-width';

export type Tone = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan' | 'magenta';

export interface TonedText {
  text: string;
  tone?: Tone;
}

export type Paint = (text: string, tone: Tone | undefined) => string;

export function spaces(count: number): string {
  return ' '.repeat(Math.max(0, count));
}

/**
 * Breaks only between words, so that a name or an id can still be copied.
 * A `command` follows as one word: the first line of a broken one could run, and do more than the whole.
 */
export function wrap(text: string, width: number, command?: string): string[] {
  const words = [...text.split(' '), ...(command === undefined ? [] : [command])];
  if (width === Infinity || stringWidth(words.join(' ')) <= width) return [words.join(' ')];
  const lines: string[] = [];
  let line: string | undefined;
  for (const word of words) {
    if (line !== undefined && stringWidth(`${line} ${word}`) > width) {
      lines.push(line);
      line = word;
    } else {
      line = line === undefined ? word : `${line} ${word}`;
    }
  }
  return [...lines, line ?? ''];
}
