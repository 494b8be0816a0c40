import { assertUsable, unprotectWithoutTarget, type Scanned, type Session } from '../../app/index.ts';
import { UserError } from '../../common/errors.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { TargetOptions } from '../options.ts';
import { connectArguments, openSession, scanTarget } from '../session.ts';
import { printProtection } from '../views/protection.ts';

export default async function unprotectNamed(
  context: Context,
  options: TargetOptions,
  names: string[],
): Promise<ExitCode> {
  const [connectOptions, host] = connectArguments(context, options);
  await assertUsable(connectOptions, host);

  let session: Session | undefined;
  try {
    let scanned: Scanned | undefined;
    try {
      session = await openSession(context, options);
      scanned = await scanTarget(context, session, options);
    } catch (error) {
      // An entry outlives its cluster, and must still be removable.
      if (!(error instanceof UserError) || context.signal.aborted || options.demo) throw error;
      const problem = `Without a scan, only your policy's entries were looked at. ${error.message}`;
      context.terminal.tell((page) => page.warning(problem, error.fix));
    }
    const report = await (session
      ? session.unprotect(names, scanned)
      : unprotectWithoutTarget(connectOptions, host, names));
    printProtection(context, options, report);
    return report.results.some(({ outcome }) => outcome === 'still-protected') ? EXIT.failed : EXIT.done;
  } finally {
    await session?.close();
  }
}
