import type { ExitCode } from './exit.ts';
import type { WriteOptions } from './options.ts';
import type { Terminal } from './terminal/terminal.ts';

export interface Context {
  command: string;
  terminal: Terminal;
  /** Fires on Ctrl-C. */
  signal: AbortSignal;
}

export type Handler<Options> = (context: Context, options: Options, operands: string[]) => Promise<ExitCode>;

export interface Invocation {
  command: string;
  operands: string[];
  options: Partial<WriteOptions>;
  load(): Promise<{ default: Handler<never> }>;
}
