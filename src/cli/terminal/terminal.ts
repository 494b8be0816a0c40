import { createInterface } from 'node:readline';
import { plainText } from '../../report/escape.ts';
import type { Aim } from '../../report/next-steps.ts';
import { Page, type PageFormat } from './page.ts';
import { StatusLine } from './status.ts';

const ALIKE_ROWS = 5;
const FALLBACK_WIDTH = 80;

type Streams = Pick<NodeJS.Process, 'stdin' | 'stdout' | 'stderr' | 'env'>;

/** Results go to stdout. Progress, questions and errors go to stderr. */
export class Terminal {
  readonly status: StatusLine;
  /** Why stdout took no more, such as a closed pipe or a full disk. */
  outputError: Error | undefined;
  private answers: AsyncIterator<string, undefined> | undefined;

  constructor(
    private readonly streams: Streams,
    private readonly style: Pick<PageFormat, 'aim'> & { alikeRows?: number },
  ) {
    this.status = new StatusLine(streams.stderr, isTerminal(streams.stderr) && streams.env.TERM !== 'dumb');
  }

  /** Until then, commands are aimed by the options as they were typed. */
  aimAt(aim: Aim): void {
    this.style.aim = aim;
  }

  /** Whether somebody can both see a question and answer it. */
  get isInteractive(): boolean {
    return isTerminal(this.streams.stdin) && isTerminal(this.streams.stderr);
  }

  /** The text must be escaped already. */
  write(text: string): void {
    this.status.clear();
    this.streams.stdout.write(text, (error) => {
      this.outputError ??= error ?? undefined;
    });
  }

  print(draw: (page: Page) => void): void {
    this.write(this.render(this.streams.stdout, draw));
  }

  tell(draw: (page: Page) => void): void {
    this.status.clear();
    this.streams.stderr.write(this.render(this.streams.stderr, draw));
  }

  /** One line on stderr, never wrapped. */
  log(line: string): void {
    this.status.clear();
    this.streams.stderr.write(`${plainText(line)}\n`);
  }

  /** Nothing when the input ends or the signal fires. */
  async ask(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    this.status.clear();
    if (signal.aborted) return undefined;
    // The terminal keeps doing its own line editing, so that Ctrl-C stays a signal.
    this.answers ??= createInterface({ input: this.streams.stdin, terminal: false, signal })[Symbol.asyncIterator]();
    this.streams.stderr.write(`${plainText(prompt)} `);
    const { value } = await this.answers.next();
    if (value === undefined) this.streams.stderr.write('\n');
    return value?.trim();
  }

  /** Waits until a slow reader has taken everything. */
  async drain(): Promise<Error | undefined> {
    this.status.clear();
    const { stdout, stderr } = this.streams;
    await Promise.all([stdout, stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))));
    return this.outputError;
  }

  private render(stream: NodeJS.WriteStream, draw: (page: Page) => void): string {
    const page = new Page(this.formatOf(stream));
    draw(page);
    return page.toString();
  }

  private formatOf(stream: NodeJS.WriteStream): PageFormat {
    const isTTY = isTerminal(stream);
    const { NO_COLOR, FORCE_COLOR, TERM, COLUMNS } = this.streams.env;
    const pipeWidth = Number(COLUMNS) > 0 ? Number(COLUMNS) : Infinity;
    return {
      width: isTTY ? stream.columns || FALLBACK_WIDTH : pipeWidth,
      hasColor: !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isTTY && TERM !== 'dumb'),
      alikeRows: this.style.alikeRows ?? (isTTY ? ALIKE_ROWS : Infinity),
      aim: this.style.aim,
    };
  }
}

/** On a pipe `isTTY` is undefined, whatever its type says, and picocolors takes undefined as leave to guess. */
function isTerminal({ isTTY }: { isTTY?: boolean }): boolean {
  return isTTY === true;
}
