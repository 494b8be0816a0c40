import { matchToProtect, notFound, parseUntil, type Terms } from '../../app/index.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { TargetOptions } from '../options.ts';
import { scanTarget, withSession } from '../session.ts';
import { drawProblems } from '../views/common.ts';
import { printProtection } from '../views/protection.ts';

export default function protectNamed(
  context: Context,
  options: TargetOptions & Terms,
  names: string[],
): Promise<ExitCode> {
  const terms = { reason: options.reason, until: options.until && parseUntil('--until', options.until) };
  return withSession(context, options, async (session) => {
    const scanned = await scanTarget(context, session, options);
    const { report } = scanned;
    // A VM, its NIC and its lease can share a name. Protecting all of them is the safe reading.
    const resources = names.flatMap((name) => {
      const matches = matchToProtect(scanned, name);
      if (matches.length === 0) throw notFound(report, name);
      return matches;
    });
    printProtection(context, options, await session.protect(resources, terms));
    context.terminal.tell((page) => drawProblems(page, { sources: report.sources, coverage: report.coverage }));
    // What could not be read may hold a resource of the same name that is now thought to be protected.
    return report.complete ? EXIT.done : EXIT.failed;
  });
}
