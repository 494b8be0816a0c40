import { setTimeout } from 'node:timers/promises';
import { narrow, type Scanned, type Session } from '../../app/index.ts';
import { unknownNamespace, unknownRetiredCluster, unknownSubnet } from '../../app/scan/names.ts';
import { UserError } from '../../common/errors.ts';
import { leftovers, type ResourceReport, type ScanReport } from '../../engine/scan/report.ts';
import { formatDuration, SECOND } from '../../common/time.ts';
import type { Verdict } from '../../engine/model/verdict.ts';
import { byCost } from '../../report/order.ts';
import { fails, parseVerdicts, type Gate } from '../check.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { TargetOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { watchReading, withSession } from '../session.ts';
import { drawScan } from '../views/scan.ts';

const LIVE_PRICES_LIMIT_MS = 10 * SECOND;
const UNREMARKABLE: Verdict[] = ['in-use', 'foreign'];

interface ScanOptions extends TargetOptions {
  all?: boolean;
  check?: boolean;
  failOn?: string[];
  verdict?: string[];
  summary?: boolean;
  sort: 'verdict' | 'cost';
}

export default async function scan(context: Context, options: ScanOptions): Promise<ExitCode> {
  const gate = { check: options.check, failOn: parseVerdicts('--fail-on', options.failOn ?? []) };
  const verdicts = options.verdict && parseVerdicts('--verdict', options.verdict);
  const listedVerdicts = options.summary ? [] : verdicts;

  return withSession(context, options, async (session) => {
    const scanned = await session.scan({ wide: options.wholeSubscription, ...watchReading(context) });
    const notices = await checkNames(context, session, scanned, options);
    const priced = options.livePrices ? await withLivePrices(context, session, scanned.report) : scanned.report;
    const chosen = narrow(priced, options);
    const { resources, ...header } = chosen;
    const report: ScanReport = {
      ...header,
      notices: [...chosen.notices, ...notices],
      listedVerdicts,
      resources: options.sort === 'cost' ? resources.toSorted(byCost) : resources,
    };

    const shown = rowsOf(report, options, gate);
    const nouns = session.cloud;
    printReport(context, options, { type: 'scan', data: { ...report, resources: shown }, nouns }, (page) =>
      drawScan(page, report, { shown, options, nouns }),
    );

    if (!report.complete) return EXIT.failed;
    return fails(report, gate) ? EXIT.orphansFound : EXIT.done;
  });
}

/**
 * A name that nothing bears may be that of something that went and left nothing, so it is only a notice.
 * One that is a slip for a name that was seen must not pass a gate. Returns the notice that reports lack.
 */
async function checkNames(
  { signal }: Context,
  { connection }: Session,
  scanned: Scanned,
  { namespace, subnet, check, failOn }: ScanOptions,
): Promise<string[]> {
  const ofNamespace = await unknownNamespace(scanned, connection, namespace, signal);
  const unknown = [ofNamespace, unknownSubnet(scanned.report, subnet), unknownRetiredCluster(scanned.scan, connection)];
  const slip = unknown.find((name) => name?.meant !== undefined);
  if (slip && (check ?? failOn) && scanned.report.complete) {
    throw new UserError('input', slip.notice, 'Correct it. If it is right, scan without --check and --fail-on.');
  }
  return ofNamespace ? [ofNamespace.notice] : [];
}

function rowsOf(report: ScanReport, { all, output }: ScanOptions, { failOn }: Gate): ResourceReport[] {
  const { resources, listedVerdicts } = report;
  if (listedVerdicts) return resources.filter(({ verdict }) => listedVerdicts.includes(verdict));
  // JSON and CSV are for programs, which get every resource.
  if (all || output === 'json' || output === 'csv') return resources;
  // Whatever can fail the scan is shown.
  // Beside a retired cluster's leftovers, another cluster's protected resource would pass for one of them.
  const ofOthers: Verdict[] = report.target.retiredCluster === undefined ? [] : ['protected'];
  const hidden = [...UNREMARKABLE, ...ofOthers].filter((verdict) => !failOn.includes(verdict));
  const left = new Set(leftovers(report));
  return resources.filter((resource) => !hidden.includes(resource.verdict) || left.has(resource));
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
