import { counted } from '../../common/text.ts';
import { commandFor } from '../../report/next-steps.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { TargetOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { watchReading, withSession } from '../session.ts';
import { drawGaps, drawHeading } from '../views/common.ts';

export default function snapshot(context: Context, options: TargetOptions, [file = '']: string[]): Promise<ExitCode> {
  return withSession(context, options, async (session) => {
    const report = await session.saveSnapshot(file, { wide: options.wholeSubscription, ...watchReading(context) });
    const { version, complete, target, sources, coverage } = report;
    const nouns = session.cloud;
    printReport(
      context,
      options,
      { type: 'snapshot', data: { version, complete, file, target, sources, coverage }, nouns },
      (page) => {
        const objects = sources.reduce((total, source) => total + source.count, 0);
        drawHeading(page, 'Snapshot', target, nouns);
        page.gap();
        page.text(`Saved ${counted(objects, 'object')} from ${counted(sources.length, 'source')} to ${file}.`);
        drawGaps(page, report);
        page.suggestion('Read it anywhere', commandFor({ from: [file] }, 'scan'));
      },
    );
    return complete ? EXIT.done : EXIT.failed;
  });
}
