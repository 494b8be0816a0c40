// kubectl writes a small part of YAML: one `key: value` or `- value` to a line. Reading that part by hand is
// several times as fast as a full parser, which is what lets a 50 MB dump be read in seconds.

const ENTRY = /^([A-Za-z][^\s:]*(?::[^\s:]+)*|\.):(?: (.+))?(?:\r?\n)?$/;
const BARE = /^(.+)(?:\r?\n)?$/;
const WORDS = /^[\w/](?:[^\s:]|:(?=\S)| (?=[^\s#]))*$/;
const QUOTED = /^(?:"[^"\\]*"|'[^']*')$/;
/** A nested list, an explicit key, a tag or a comment: where it ends depends on the lines around it. */
const OPENS_BLOCK = /^(?:[\s!#]|[-?:](?:\s|$))/;
const INTEGER = /^(?:0|[1-9]\d{0,14})$/;
/** What YAML might read as something other than text. */
const TYPED = /^(?:true|false|null|[\d_.]+(?:e[-+]?\d+)?|0[xob][\da-f_]*)$/i;
const CONSTANTS = new Map<string, boolean | null>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

const SPACE = 0x20;
/** Deeper than any Node or Pod. What goes past it is left to the full parser and its limit. */
const MAX_PLAIN_DEPTH = 20;

const MAX_SEEN_LINES = 20_000;

/** Most lines of a dump repeat in every object. Sharing what they say saves both time and memory. */
export type SeenLines = Map<string, Line>;

/** Parses a list or a mapping whose one value is not plain. It throws if it cannot. */
type FullParser = (text: string) => unknown;

/** The value of a block list, exactly as the full parser gives it. Nothing if that must read all of it. */
export function parsePlainList(
  text: string,
  parseFully: FullParser,
  seen: SeenLines = new Map(),
): unknown[] | undefined {
  try {
    const reader = new PlainReader(text, parseFully, seen);
    const list = reader.list(reader.indent, 0);
    return reader.indent < 0 && list.length > 0 ? list : undefined;
  } catch {
    return undefined;
  }
}

/** What a line says after its indentation and its dash. */
interface Line {
  key?: string;
  /** Left out when the line ends with its key. */
  written?: string;
  /** Left out when it takes the full parser to tell. */
  value?: string | number | boolean | null;
}

class PlainReader {
  /** The column of the next thing to read, or -1 at the end. */
  indent = 0;
  private at = 0;
  private nextLine = 0;

  constructor(
    private readonly text: string,
    private readonly parseFully: FullParser,
    private readonly seen: SeenLines,
  ) {
    this.startLine(0);
  }

  list(indent: number, depth: number): unknown[] {
    const list: unknown[] = [];
    while (this.indent === indent && this.text.startsWith('- ', this.at)) {
      this.at += 2;
      this.indent += 2;
      const line = this.line();
      list.push(line.key === undefined ? this.scalar(line, indent, '- ') : this.mapping(this.indent, depth + 1));
    }
    return list;
  }

  private mapping(indent: number, depth: number): Record<string, unknown> {
    if (depth > MAX_PLAIN_DEPTH) notPlain();
    const mapping: Record<string, unknown> = {};
    while (this.indent === indent) {
      const line = this.line();
      const key = line.key ?? notPlain();
      if (mapping[key] !== undefined) notPlain();
      mapping[key] = line.written === undefined ? this.block(indent, depth) : this.scalar(line, indent, 'k: ');
    }
    return mapping;
  }

  /** What follows a key that ends its line. */
  private block(keyIndent: number, depth: number): unknown {
    this.startLine(this.nextLine);
    if (this.indent >= keyIndent && this.text.startsWith('- ', this.at)) return this.list(this.indent, depth + 1);
    return this.indent > keyIndent ? this.mapping(this.indent, depth + 1) : null;
  }

  /** `lead` stands for what the value follows on its line. */
  private scalar({ written = '', value }: Line, indent: number, lead: '- ' | 'k: '): unknown {
    const { nextLine } = this;
    this.startLine(nextLine);
    if (!this.continuesBelow(indent)) {
      if (value !== undefined) return value;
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

  private line(): Line {
    this.nextLine = this.text.indexOf('\n', this.at) + 1 || this.text.length;
    const text = this.text.slice(this.at, this.nextLine);
    let line = this.seen.get(text);
    if (!line) {
      if (this.seen.size >= MAX_SEEN_LINES) this.seen.clear();
      this.seen.set(text, (line = readLine(text)));
    }
    return line;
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

function readLine(text: string): Line {
  const entry = ENTRY.exec(text);
  const key = entry?.[1];
  const written = entry ? entry[2] : (BARE.exec(text)?.[1] ?? notPlain());
  if (key !== undefined && key !== '.' && TYPED.test(key)) notPlain();
  return { key, written, value: written === undefined ? undefined : plainValue(written) };
}

function plainValue(written: string): Line['value'] {
  if (WORDS.test(written) && !TYPED.test(written)) return written;
  if (QUOTED.test(written)) return written.slice(1, -1);
  return INTEGER.test(written) ? Number(written) : CONSTANTS.get(written);
}

function notPlain(): never {
  throw new Error('This is not plain YAML.');
}
