import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { TargetOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { withSession } from '../session.ts';
import { drawDoctor } from '../views/doctor.ts';

export default function doctor(context: Context, options: TargetOptions): Promise<ExitCode> {
  return withSession(context, options, async (session) => {
    context.terminal.status.show('Checking access');
    const report = await session.doctor(context.signal);
    const nouns = session.cloud;
    printReport(context, options, { type: 'doctor', data: report, nouns }, (page) => drawDoctor(page, report, nouns));
    return report.healthy ? EXIT.done : EXIT.failed;
  });
}
