import type { Environment } from '../common/environment.ts';
import type { ExitCode } from './exit.ts';
import type { WriteOptions } from './options.ts';
import type { Terminal } from './terminal/terminal.ts';

/** All that the command line takes from its process. */
export type System = Pick<NodeJS.Process, 'stdin' | 'stdout' | 'stderr' | 'env' | 'cwd' | 'on' | 'exit'>;

export interface Context {
  env: Environment;
  cwd: string;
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
