import {
  aimOf,
  connect,
  parseDuration,
  type DiagnoseOptions,
  type Host,
  type Prompt,
  type Scanned,
  type Session,
} from '../app/index.ts';
import type { ConnectOptions } from '../common/connect-options.ts';
import { describeRequest, type LoggedRequest } from '../common/request-log.ts';
import type { Context } from './context.ts';
import type { ExitCode } from './exit.ts';
import type { TargetOptions } from './options.ts';

type Needs = Pick<Host, 'canDoWithoutCloud'>;

export function openSession(context: Context, options: TargetOptions, needs?: Needs): Promise<Session> {
  context.terminal.status.show(options.demo ? 'Starting the sandbox' : options.from ? 'Reading files' : 'Connecting');
  const [connectOptions, host] = connectArguments(context, options);
  return connect(connectOptions, { ...host, ...needs });
}

export function connectArguments(
  { terminal, signal, env, cwd }: Context,
  options: TargetOptions,
): [ConnectOptions, Host] {
  // Checked here too, so that the error names the flag.
  if (options.grace !== undefined) parseDuration('--grace', options.grace);
  const onPrompt = ({ command, text }: Prompt): void =>
    terminal.tell((page) => page.text(text, { label: { text: `${command}:`, tone: 'cyan' } }));
  const onRequest = (request: LoggedRequest): void => terminal.log(describeRequest(request));
  const connectOptions = { ...options, kinds: options.kind, folders: [cwd] };
  terminal.aimAt(aimOf(connectOptions));
  return [connectOptions, { face: 'cli', env, signal, onPrompt, onRequest: options.verbose ? onRequest : undefined }];
}

export async function withSession(
  context: Context,
  options: TargetOptions,
  work: (session: Session) => Promise<ExitCode>,
  needs?: Needs,
): Promise<ExitCode> {
  const session = await openSession(context, options, needs);
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}

/** A scan, narrowed to what the options ask about. */
export async function scanTarget(
  context: Context,
  session: Session,
  options: TargetOptions,
  { withParts = false } = {},
): Promise<Scanned> {
  const scanned = await session.scan({ wide: options.wholeSubscription, withParts, ...watchReading(context) });
  return session.narrow(scanned, options, context.signal);
}

export function watchReading({ terminal, signal }: Context): Pick<DiagnoseOptions, 'signal' | 'onProgress'> {
  return {
    signal,
    onProgress({ source, done, total, unit }) {
      if (unit !== 'bytes') terminal.status.show(`Reading ${source}`, { done, total });
      else if (total === 0) terminal.status.show(`${megabytes(done)} MB of ${source}`);
      else terminal.status.show(`MB of ${source}`, { done: megabytes(done), total: megabytes(total) });
    },
  };
}

function megabytes(bytes: number): number {
  return Math.ceil(bytes / 1e6);
}
