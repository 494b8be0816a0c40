import stringWidth from 'string-width';
import { formatNumber } from '../../common/text.ts';
import { plainText } from '../../report/escape.ts';

const REDRAW_MS = 100;
/** Without a terminal, progress is a line in a log this often. Quick work logs nothing. */
const LOG_MS = 10_000;
const BAR_WIDTH = 20;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const ERASE_LINE = '\r\u001b[2K';

interface Amount {
  done: number;
  total: number;
}

/** The progress line on stderr. */
export class StatusLine {
  private timer: NodeJS.Timeout | undefined;
  private current: { label: string; amount?: Amount } = { label: '' };
  private frame = 0;
  private lastLogged = '';

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly canRedraw: boolean,
  ) {}

  show(label: string, amount?: Amount): void {
    this.current = { label: plainText(label), amount };
    if (this.timer) return;
    this.timer = this.canRedraw ? setInterval(() => this.redraw(), REDRAW_MS) : setInterval(() => this.log(), LOG_MS);
    if (this.canRedraw) this.redraw();
  }

  clear(): void {
    if (this.timer && this.canRedraw) this.stream.write(ERASE_LINE);
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private redraw(): void {
    const { label, amount } = this.current;
    const spinner = SPINNER.charAt(this.frame++ % SPINNER.length);
    let line = amount ? `${spinner} ${barOf(amount)} ${countOf(amount)}  ${label}` : `${spinner} ${label}`;
    // A line that wrapped could not be erased.
    while (this.stream.columns > 0 && stringWidth(line) >= this.stream.columns) line = line.slice(0, -1);
    this.stream.write(ERASE_LINE + line);
  }

  private log(): void {
    const { label, amount } = this.current;
    const line = amount ? `[${countOf(amount)}] ${label}\n` : `${label}\n`;
    if (line !== this.lastLogged) this.stream.write(line);
    this.lastLogged = line;
  }
}

function barOf({ done, total }: Amount): string {
  const filled = total > 0 ? Math.min(BAR_WIDTH, Math.floor((BAR_WIDTH * done) / total)) : 0;
  return '█'.repeat(filled).padEnd(BAR_WIDTH, '░');
}

function countOf({ done, total }: Amount): string {
  return `${formatNumber(done)}/${formatNumber(total)}`;
}
