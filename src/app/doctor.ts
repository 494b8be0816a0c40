import type { ConnectOptions } from '../common/connect-options.ts';
import { UserError } from '../common/errors.ts';
import { CLUSTER_SIDE } from '../common/ids.ts';
import type { AccessCheck } from '../engine/model/access.ts';
import { gapOf } from '../engine/model/source.ts';
import { kindsLeftOut, type Unexamined } from '../engine/scan/coverage.ts';
import { isUnread, type ScanReport } from '../engine/scan/report.ts';
import type { Scan } from '../engine/scan/scan.ts';
import { stateFolder } from '../files/locations.ts';
import { stateFolderProblem } from '../files/state-folder.ts';
import type { DoctorReport } from '../report/documents.ts';
import { kindsWith } from './catalog.ts';
import { openScanner } from './connect/connect.ts';
import type { Host } from './connect/connection.ts';
import { isOptional } from './scan/coverage.ts';
import type { Scanner } from './scan/scanner.ts';
import { checkSubnetAccess } from './subnets/access.ts';
import { checkWatchAccess } from './watch/access.ts';

/** Who the user is, whether cluster and cloud belong together, and what they may do. Changes nothing. */
export async function doctor(scanner: Scanner, signal?: AbortSignal): Promise<DoctorReport> {
  const [identities, access, watchAccess, scanned, state] = await Promise.all([
    scanner.identities(),
    checkAccess(scanner, signal),
    checkWatchAccess(scanner, signal),
    scanner.scan({ signal }),
    checkStateFolder(stateFolder(scanner.host.env)),
  ]);
  const { report, scan } = scanned;
  const subnets = await checkSubnetAccess(scanner, scanned, signal);
  const binding = checkBinding(scan, kindsLeftOut(report.coverage));
  const judging = checkJudging(report).filter(({ found }) => found !== binding[0]?.found);
  const checks = [...binding, ...checkSources(report), ...judging, ...access, ...subnets, ...watchAccess, state];
  const healthy = checks.every((check) => check.status !== 'denied' || check.optional);
  return { version: 1, healthy, target: scanner.target, identities, checks, coverage: report.coverage };
}

/** For a target that may not connect. What stops that is then a check, beside whatever can still be told. */
export async function doctorOf(options: ConnectOptions, host: Host): Promise<DoctorReport> {
  const scanner = await openScanner(options, host).catch(asProblem);
  if (!(scanner instanceof UserError)) return doctor(scanner, host.signal).finally(() => scanner.close());

  const { side = 'local', message: found, fix } = scanner;
  const failed: AccessCheck = { side, check: 'Connect', status: 'denied', found, fix };
  const isOfCloud = ![CLUSTER_SIDE, 'local'].includes(side) && options.retiredCluster === undefined && !options.kinds;
  const ownKinds = kindsWith(undefined).map(({ name }) => name);
  const rest = isOfCloud ? await doctorOf({ ...options, kinds: ownKinds }, host) : await doctorOfNothing(options, host);
  const notExamined: Unexamined = { type: 'unreadable', what: isOfCloud ? 'the cloud' : 'everything', why: found };
  const coverage = { examined: rest.coverage.examined, notExamined: [notExamined] };
  return { ...rest, healthy: false, checks: [failed, ...rest.checks], coverage };
}

function asProblem(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}

async function doctorOfNothing({ demo, from, retiredCluster }: ConnectOptions, { env }: Host): Promise<DoctorReport> {
  return {
    version: 1,
    healthy: false,
    target: { mode: demo ? 'demo' : from ? 'files' : 'live', retiredCluster },
    identities: {},
    checks: [await checkStateFolder(stateFolder(env))],
    coverage: { examined: [], notExamined: [] },
  };
}

/** What only a kind that came with an upgrade needs is shown, and fails no script whose role is older. */
async function checkAccess(scanner: Scanner, signal?: AbortSignal): Promise<AccessCheck[]> {
  const { kinds, options } = scanner;
  const checks = await scanner.checkAccess(kinds, signal);
  const expected = kinds.filter((kind) => !isOptional(kind, options));
  const isDenied = ({ status }: AccessCheck): boolean => status === 'denied';
  if (expected.length === kinds.length || !checks.some(isDenied)) return checks;
  const failing = (await scanner.checkAccess(expected, signal)).filter(({ status }) => status !== 'ok');
  const isFailing = ({ side, check }: AccessCheck): boolean =>
    failing.some((each) => each.side === side && each.check === check);
  return checks.map((check) => (isDenied(check) && !isFailing(check) ? { ...check, optional: true } : check));
}

/** The scan's own proof, so that the two cannot disagree. */
function checkBinding(
  { target: { cloud: scope, mode, retiredCluster }, bindings, facts }: Scan,
  leftOut: ReadonlySet<string>,
): AccessCheck[] {
  if (!scope || mode === 'files' || retiredCluster !== undefined) return [];

  const heading = { side: scope.side, check: 'Cluster and cloud belong together' };
  const where = [scope.account, scope.group].filter(Boolean).join('/');
  for (const [{ name, binding }, proof] of bindings) {
    const gap = binding?.gap?.(proof);
    if (!binding || !gap || leftOut.has(name)) continue;
    const unread = binding.sources.find((source) => gapOf(facts.read(source)));
    return unread
      ? [{ ...heading, status: 'unknown', found: `That cannot be told without ${unread.name}.` }]
      : [{ ...heading, status: 'denied', found: gap.error, fix: gap.fix }];
  }
  return [{ ...heading, status: 'ok', found: `The cluster runs in ${where}.` }];
}

/** A permission can be granted and a read still fail, so the scan itself is a check. */
function checkSources({ sources }: ScanReport): AccessCheck[] {
  return [...new Set([CLUSTER_SIDE, ...sources.map((source) => source.side)])].flatMap((side): AccessCheck[] => {
    const ofSide = sources.filter((source) => source.side === side);
    const gaps = ofSide.filter(isUnread);
    if (gaps.length > 0) {
      return gaps.map(({ name, error = '', fix }) => ({
        side,
        check: `Read ${name}`,
        status: 'denied',
        found: error,
        fix,
      }));
    }
    const read = ofSide.filter(({ error }) => error === undefined);
    const found = `Read ${read.map(({ name, status }) => (status === 'absent' ? `${name} (not installed)` : name)).join(', ')}.`;
    return ofSide.length > 0 ? [{ side, check: 'Scan', status: 'ok', found }] : [];
  });
}

/** Every list can be readable and the scan still blind. */
function checkJudging({ coverage }: ScanReport): AccessCheck[] {
  return coverage.notExamined
    .filter(({ type }) => type === 'unjudged')
    .map(({ side = CLUSTER_SIDE, what, why, fix }) => ({
      side,
      check: `Judge ${what}`,
      status: 'denied',
      found: why,
      fix,
    }));
}

async function checkStateFolder(folder: string): Promise<AccessCheck> {
  const heading = { side: 'local', check: 'Journal' };
  const problem = await stateFolderProblem(folder);
  if (!problem) return { ...heading, status: 'ok', found: `${folder} is writable.` };
  const fix = 'Point FLOTSAM_STATE_DIR at a writable folder: nothing is deleted without a journal.';
  return { ...heading, status: 'denied', found: `Cannot write to ${folder}: ${problem}.`, fix };
}
