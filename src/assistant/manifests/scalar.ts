// From a string's value to where and how it is written, so that a fix can change one character of it.
import type { Edit, Span } from '../problem.ts';

interface Style {
  /** What comes before the value. */
  opening: RegExp;
  /** What stands for one UTF-16 code unit of the value. White space is not captured, since folding changes it. */
  unit: RegExp;
  escape(text: string): string;
}

const STYLES: readonly Style[] = [
  {
    opening: /^"/,
    unit: /\\[\snrt]|(\\u[\da-f]{4}|\\x[\da-f]{2}|\\.|\S)/gi,
    escape: (text) => JSON.stringify(text).slice(1, -1),
  },
  { opening: /^'/, unit: /(''|\S)/g, escape: (text) => text.replaceAll("'", "''") },
  { opening: /^[|>].*/, unit: /(\S)/g, escape: (text) => text },
];

/** A quoted or block string of a YAML or JSON document. */
export class WrittenString {
  private constructor(
    private readonly style: Style,
    /** By offset in the value. */
    private readonly spans: ReadonlyMap<number, Span>,
  ) {}

  /** Nothing for a plain string or an alias, or if the two cannot be matched character by character. */
  static at(text: string, written: Span, value: string): WrittenString | undefined {
    const source = text.slice(written.start, written.end);
    const style = STYLES.find(({ opening }) => opening.test(source));
    if (!style) return undefined;
    const from = style.opening.exec(source)?.[0].length ?? 0;
    const content = source.slice(from, /^["']/.test(source) ? -1 : undefined);
    const units = [...content.matchAll(style.unit)].filter(([, unit]) => unit !== undefined);
    const offsets = [...value.matchAll(/\S/g)].map(({ index }) => index);
    if (units.length !== offsets.length) return undefined;
    const spans = units.map(({ index, 0: unit }, at): [number, Span] => {
      const start = written.start + from + index;
      return [offsets[at] ?? 0, { start, end: start + unit.length }];
    });
    return new WrittenString(style, new Map(spans));
  }

  /** `part` neither starts nor ends with white space. */
  spanOf(part: Span): Span | undefined {
    const [first, last] = [this.spans.get(part.start), this.spans.get(part.end - 1)];
    return first && last && { start: first.start, end: last.end };
  }

  /** Edits of the value, as edits of the document. */
  edits(ofValue: readonly Edit[]): Edit[] | undefined {
    const edits = ofValue.flatMap(({ span: part, text }) => {
      const span = this.spanOf(part);
      return span ? [{ span, text: this.style.escape(text) }] : [];
    });
    return edits.length === ofValue.length ? edits : undefined;
  }
}
