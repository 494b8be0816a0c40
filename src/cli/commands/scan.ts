import { setTimeout } from 'node:timers/promises';
import { narrow, type Session } from '../../app/index.ts';
import type { ScanReport } from '../../engine/report.ts';
import { formatDuration, SECOND } from '../../engine/time.ts';
import { byCost } from '../../report/order.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { TargetOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { scanTarget, withSession } from '../session.ts';
import { drawScan } from '../views/scan.ts';

const LIVE_PRICES_LIMIT_MS = 10 * SECOND;

interface ScanOptions extends TargetOptions {
  all?: boolean;
  check?: boolean;
  sort: 'verdict' | 'cost';
}

export default function scan(context: Context, options: ScanOptions): Promise<ExitCode> {
  return withSession(context, options, async (session) => {
    const { whole, chosen } = await scanTarget(context, session, options);
    const priced = options.livePrices ? narrow(await withLivePrices(context, session, whole), options) : chosen;
    const report = options.sort === 'cost' ? { ...priced, resources: priced.resources.toSorted(byCost) } : priced;

    // JSON and CSV are for programs, which get every resource.
    const isFiltered = !options.all && (options.output === 'table' || options.output === 'markdown');
    const shown = report.resources.filter(
      ({ verdict }) => !isFiltered || (verdict !== 'in-use' && verdict !== 'foreign'),
    );
    const nouns = session.cloud;
    printReport(context, options, { type: 'scan', data: { ...report, resources: shown }, nouns }, (page) =>
      drawScan(page, report, { shown, options, nouns }),
    );

    if (!report.complete) return EXIT.failed;
    return options.check && report.summary.verdicts.orphan > 0 ? EXIT.orphansFound : EXIT.done;
  });
}

async function withLivePrices(
  { terminal, signal }: Context,
  session: Session,
  report: ScanReport,
): Promise<ScanReport> {
  terminal.status.show('Waiting for live prices');
  const late = `Live prices did not arrive in ${formatDuration(LIVE_PRICES_LIMIT_MS)}, so the bundled ones are used.`;
  const fallback = { ...report, notices: [...report.notices, late] };
  return (
    (await Promise.race([session.withLivePrices(), setTimeout(LIVE_PRICES_LIMIT_MS, fallback, { signal })])) ?? report
  );
}
