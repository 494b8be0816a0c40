import { listed } from '../../common/text.ts';
import type { AccessCheck } from '../../engine/model/access.ts';
import { subnetProblems, subnetTitle } from '../../report/views/subnets.ts';
import type { Scanned, Scanner } from '../scan/scanner.ts';
import { subnetsOf } from './subnets.ts';

/** The reads are the check, since a network can lie outside the scope. No scan needs them, so none is `denied`. */
export async function checkSubnetAccess(
  scanner: Scanner,
  scanned: Scanned,
  signal?: AbortSignal,
): Promise<AccessCheck[]> {
  const report = await subnetsOf(scanner, scanned, signal);
  const side = scanner.target.cloud?.side;
  if (side === undefined || report.subnets.length === 0) return [];
  const heading = { side, check: 'Read subnets' };
  const problems = subnetProblems(report);
  if (problems.length === 0)
    return [{ ...heading, status: 'ok', found: `Read ${listed(report.subnets.map(subnetTitle))}.` }];
  return problems.map(({ problem, fix }) => ({ ...heading, status: 'unknown', found: problem, fix }));
}
