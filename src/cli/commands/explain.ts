import { explain } from '../../app/index.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { TargetOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { scanTarget, withSession } from '../session.ts';
import { drawExplanation } from '../views/explain.ts';

export default function explainNamed(
  context: Context,
  options: TargetOptions,
  [name = '']: string[],
): Promise<ExitCode> {
  return withSession(context, options, async (session) => {
    const data = explain(await scanTarget(context, session, options), name);
    printReport(context, options, { type: 'explanation', data }, (page) => drawExplanation(page, data, options));
    return data.complete ? EXIT.done : EXIT.failed;
  });
}
