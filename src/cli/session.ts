import { connect, narrow, unknownNamespace, type DiagnoseOptions, type Prompt, type Session } from '../app/index.ts';
import type { ScanReport } from '../engine/scan/report.ts';
import type { Scan } from '../engine/scan/scan.ts';
import type { Context } from './context.ts';
import type { ExitCode } from './exit.ts';
import type { TargetOptions } from './options.ts';

export function openSession(context: Context, options: TargetOptions): Promise<Session> {
  context.terminal.status.show(options.demo ? 'Starting the sandbox' : options.from ? 'Reading files' : 'Connecting');
  return connect(...connectArguments(context, options));
}

export function connectArguments({ terminal, signal }: Context, options: TargetOptions): Parameters<typeof connect> {
  const onPrompt = ({ command, text }: Prompt): void =>
    terminal.tell((page) => page.text(text, { label: { text: `${command}:`, tone: 'cyan' } }));
  return [
    { ...options, kinds: options.kind, folders: [process.cwd()] },
    { face: 'cli', env: process.env, signal, onPrompt },
  ];
}

export async function withSession(
  context: Context,
  options: TargetOptions,
  work: (session: Session) => Promise<ExitCode>,
): Promise<ExitCode> {
  const session = await openSession(context, options);
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}

/** `whole` has everything that was judged, and `chosen` what the options ask about. */
export async function scanTarget(
  context: Context,
  session: Session,
  options: TargetOptions,
): Promise<{ whole: ScanReport; chosen: ScanReport; scan: Scan }> {
  const scanned = await session.scan({ wide: options.wholeSubscription, ...watchReading(context) });
  const chosen = narrow(scanned.report, options);
  const unknown = await unknownNamespace(scanned, session.connection, options.namespace, context.signal);
  const notices = [...chosen.notices, ...(unknown ? [unknown.notice] : [])];
  return { whole: scanned.report, chosen: { ...chosen, notices }, scan: scanned.scan };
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
