import { setTimeout } from 'node:timers/promises';
import { failsGate, type Gate, type Scanned, type Session } from '../../app/index.ts';
import { UserError } from '../../common/errors.ts';
import { formatDuration, SECOND } from '../../common/time.ts';
import type { Verdict } from '../../engine/model/verdict.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import { byCost } from '../../report/order.ts';
import { VERDICTS_BY_URGENCY } from '../../report/verdicts.ts';
import { notableResources, scanView } from '../../report/views/scan.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { TargetOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { watchReading, withSession } from '../session.ts';
import { drawScan } from '../views/scan.ts';

const LIVE_PRICES_LIMIT_MS = 10 * SECOND;

interface ScanOptions extends TargetOptions {
  all?: boolean;
  check?: boolean;
  failOn?: string[];
  verdict?: string[];
  summary?: boolean;
  sort: 'verdict' | 'cost';
}

export default async function scan(context: Context, options: ScanOptions): Promise<ExitCode> {
  const gate = { onLeaks: options.check === true, verdicts: parseVerdicts('--fail-on', options.failOn ?? []) };
  const verdicts = options.verdict && parseVerdicts('--verdict', options.verdict);
  const listedVerdicts = options.summary ? [] : verdicts;

  return withSession(context, options, async (session) => {
    const whole = await session.scan({ wide: options.wholeSubscription, ...watchReading(context) });
    const priced = options.livePrices ? await withLivePrices(context, session, whole) : whole;
    const scanned = await session.narrow(priced, options, context.signal);
    const typo = (options.check ?? options.failOn) && session.mistypedName(scanned);
    if (typo) throw new UserError('input', typo, 'Correct it. If it is right, scan without --check and --fail-on.');

    const { resources, ...header } = scanned.report;
    const report: ScanReport = {
      ...header,
      listedVerdicts,
      resources: options.sort === 'cost' ? resources.toSorted(byCost) : resources,
    };
    const view = scanView(scanned.report);
    const shown = rowsOf(report, options, gate);
    const nouns = session.cloud;
    printReport(context, options, { type: 'scan', data: { ...report, resources: shown }, view, nouns }, (page) =>
      drawScan(page, report, { view, shown, options, nouns }),
    );

    if (!report.complete) return EXIT.failed;
    return failsGate(report, gate) ? EXIT.orphansFound : EXIT.done;
  });
}

function rowsOf(report: ScanReport, { all, output }: ScanOptions, gate: Gate): ResourceReport[] {
  const { resources, listedVerdicts } = report;
  if (listedVerdicts) return resources.filter(({ verdict }) => listedVerdicts.includes(verdict));
  // JSON and CSV are for programs, which get every resource.
  if (all || output === 'json' || output === 'csv') return resources;
  // Whatever can fail the scan is shown.
  return notableResources(report, gate.verdicts);
}

async function withLivePrices({ terminal, signal }: Context, session: Session, scanned: Scanned): Promise<Scanned> {
  terminal.status.show('Waiting for live prices');
  const late = `Live prices did not arrive in ${formatDuration(LIVE_PRICES_LIMIT_MS)}, so the bundled ones are used.`;
  const fallback = { ...scanned, report: { ...scanned.report, notices: [...scanned.report.notices, late] } };
  return (
    (await Promise.race([session.withLivePrices(scanned), setTimeout(LIVE_PRICES_LIMIT_MS, fallback, { signal })])) ??
    scanned
  );
}

function parseVerdicts(option: string, words: readonly string[]): Verdict[] {
  return words.map((word) => {
    const verdict = VERDICTS_BY_URGENCY.find((each) => each === word.toLowerCase());
    if (verdict) return verdict;
    throw new UserError(
      'input',
      `${option} takes verdicts, not "${word}".`,
      `The verdicts are ${VERDICTS_BY_URGENCY.join(', ')}.`,
    );
  });
}
