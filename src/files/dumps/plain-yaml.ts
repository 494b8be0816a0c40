// kubectl writes a small part of YAML: one `key: value` or `- value` to a line. Reading that part by hand is
// several times as fast as a full parser, which is what lets a 50 MB dump be read in seconds.

const ENTRY = /([A-Za-z][^\s:]*(?::[^\s:]+)*|\.):(?: (.+))?(?:\r?\n|$)/y;
const REST_OF_LINE = /(.+)(?:\r?\n|$)/y;
const WORDS = /^[\w/](?:[^\s:]|:(?=\S)| (?=[^\s#]))*$/;
const QUOTED = /^(?:"[^"\\]*"|'[^']*')$/;
/** A nested list, an explicit key, a tag or a comment: where it ends depends on the lines around it. */
const OPENS_BLOCK = /^(?:[\s!#]|[-?:](?:\s|$))/;
const INTEGER = /^(?:0|[1-9]\d{0,14})$/;
/** What YAML might read as something other than text. */
const TYPED = /^(?:true|false|null|[\d_.]+(?:e[-+]?\d+)?|0[xob][\da-f_]*)$/i;
const CONSTANTS = new Map<string, unknown>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

const SPACE = 0x20;
/** Deeper than any Node or Pod. What goes past it is left to the full parser and its limit. */
const MAX_PLAIN_DEPTH = 20;

/** Parses a list or a mapping whose one value is not plain. It throws if it cannot. */
type FullParser = (text: string) => unknown;

/** The value of a block list, exactly as the full parser gives it. Nothing if that must read all of it. */
export function parsePlainList(text: string, parseFully: FullParser): unknown[] | undefined {
  try {
    const reader = new PlainReader(text, parseFully);
    const list = reader.list(reader.indent, 0);
    return reader.indent < 0 && list.length > 0 ? list : undefined;
  } catch {
    return undefined;
  }
}

class PlainReader {
  /** The column of the next thing to read, or -1 at the end. */
  indent = 0;
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly parseFully: FullParser,
  ) {
    this.startLine(0);
  }

  list(indent: number, depth: number): unknown[] {
    const list: unknown[] = [];
    while (this.indent === indent && this.text.startsWith('- ', this.at)) {
      this.at += 2;
      this.indent += 2;
      ENTRY.lastIndex = REST_OF_LINE.lastIndex = this.at;
      if (ENTRY.test(this.text)) list.push(this.mapping(this.indent, depth + 1));
      else
        list.push(this.scalar(REST_OF_LINE.exec(this.text)?.[1] ?? notPlain(), REST_OF_LINE.lastIndex, indent, '- '));
    }
    return list;
  }

  private mapping(indent: number, depth: number): Record<string, unknown> {
    if (depth > MAX_PLAIN_DEPTH) notPlain();
    const mapping: Record<string, unknown> = {};
    while (this.indent === indent) {
      ENTRY.lastIndex = this.at;
      const entry = ENTRY.exec(this.text) ?? notPlain();
      const key = entry[1] ?? notPlain();
      const written = entry[2];
      if (Object.hasOwn(mapping, key) || (key.length <= 5 && key !== '.' && TYPED.test(key))) notPlain();
      mapping[key] =
        written === undefined ? this.block(indent, depth) : this.scalar(written, ENTRY.lastIndex, indent, 'k: ');
    }
    return mapping;
  }

  /** What follows a key that ends its line. */
  private block(keyIndent: number, depth: number): unknown {
    this.startLine(ENTRY.lastIndex);
    if (this.indent >= keyIndent && this.text.startsWith('- ', this.at)) return this.list(this.indent, depth + 1);
    return this.indent > keyIndent ? this.mapping(this.indent, depth + 1) : null;
  }

  /** `lead` stands for what the value follows on its line. */
  private scalar(written: string, nextLine: number, indent: number, lead: '- ' | 'k: '): unknown {
    this.startLine(nextLine);
    if (!this.continuesBelow(indent)) {
      if (WORDS.test(written) && !TYPED.test(written)) return written;
      if (QUOTED.test(written)) return written.slice(1, -1);
      if (INTEGER.test(written)) return Number(written);
      if (CONSTANTS.has(written)) return CONSTANTS.get(written);
      if (written === '{}') return {};
      if (written === '[]') return [];
    }
    if (OPENS_BLOCK.test(written)) notPlain();
    while (this.continuesBelow(indent)) this.startLine(this.text.indexOf('\n', this.at) + 1 || this.text.length);
    const below = this.text.slice(nextLine, this.indent < 0 ? undefined : this.at - this.indent);
    const newline = this.text[nextLine - 1] === '\n' ? '\n' : '';
    const parsed = this.parseFully(' '.repeat(indent) + lead + written + newline + below);
    const values: unknown[] = Object.values(parsed as object);
    return values.length === 1 && !(values[0] instanceof Object) ? values[0] : notPlain();
  }

  private continuesBelow(indent: number): boolean {
    const next = this.text[this.at];
    return this.indent > indent || next === '\n' || next === '\r';
  }

  private startLine(start: number): void {
    let at = start;
    while (this.text.charCodeAt(at) === SPACE) at++;
    this.at = at;
    this.indent = at < this.text.length ? at - start : -1;
  }
}

function notPlain(): never {
  throw new Error('This is not plain YAML.');
}
