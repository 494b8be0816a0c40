import { causeOf, likelyCauses, matchResources, notFound } from '../../app/index.ts';
import type { Explanation } from '../../report/export/sheets.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { TargetOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { scanTarget, withSession } from '../session.ts';
import { drawExplanation } from '../views/explain.ts';

export default function explain(context: Context, options: TargetOptions, [name = '']: string[]): Promise<ExitCode> {
  return withSession(context, options, async (session) => {
    const { chosen } = await scanTarget(context, session, options);
    const matches = matchResources(chosen, name);
    if (matches.length === 0) throw notFound(chosen, name);

    const causes = session.lastScan ? likelyCauses(session.lastScan) : [];
    const resources = matches.map((resource) => {
      const cause = causeOf({ causes }, resource.id);
      return { ...resource, cause: cause && { ...cause, resourceIds: undefined } };
    });
    const { version, complete, scannedAt, target, sources, coverage, notices } = chosen;
    const data: Explanation = { version, complete, scannedAt, target, sources, coverage, notices, resources };
    printReport(context, options, { type: 'explanation', data }, (page) => drawExplanation(page, data, options));
    return complete ? EXIT.done : EXIT.failed;
  });
}
