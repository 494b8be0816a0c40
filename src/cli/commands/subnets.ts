import { FILES_HAVE_NO_SUBNETS, onlySubnet } from '../../app/index.ts';
import { UserError } from '../../common/errors.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { TargetOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { watchReading, withSession } from '../session.ts';
import { drawSubnetProblems, drawSubnets } from '../views/subnets.ts';

export default async function subnets(context: Context, options: TargetOptions): Promise<ExitCode> {
  if (options.from) throw new UserError('input', FILES_HAVE_NO_SUBNETS.error, FILES_HAVE_NO_SUBNETS.fix);

  return withSession(context, options, async (session) => {
    const { terminal, signal } = context;
    const scanned = await session.scan(watchReading(context));
    terminal.status.show('Reading subnets');
    const all = await session.subnets(scanned, signal);
    const report = options.subnet === undefined ? all : onlySubnet(all, options.subnet, scanned.report.complete);
    const nouns = session.cloud;
    printReport(context, options, { type: 'subnets', data: report, nouns }, (page) => drawSubnets(page, report, nouns));
    if (options.output !== 'table') terminal.tell((page) => drawSubnetProblems(page, report));
    return report.complete && !report.whyNone ? EXIT.done : EXIT.failed;
  });
}
