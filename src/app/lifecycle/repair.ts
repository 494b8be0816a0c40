import { UserError } from '../../common/errors.ts';
import { idKey } from '../../common/ids.ts';
import { nextStep } from '../../common/next-step.ts';
import type { Finding, ObjectRef } from '../../engine/model/finding.ts';
import type { Kind } from '../../engine/model/kind.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import { planTargeted, type Plan } from '../../engine/sweep/plan.ts';
import { byGravity, observe } from '../../lifecycle/findings.ts';
import { repairsFor } from '../../lifecycle/repairs/index.ts';
import { concerns, timelineNameOf } from '../../lifecycle/timelines/subject.ts';
import type { Scanned, Scanner } from '../scan/scanner.ts';
import { confirmedWorld, diagnosisSources } from './world.ts';

interface Option {
  finding: Omit<Finding, 'repair'>;
  repair?: Kind;
}

/**
 * Plans the repair of the object with this name or id. One that is not safe now comes back as a refusal in the plan;
 * a finding that has no repair throws its advice.
 */
export async function planRepair(
  scanner: Scanner,
  name: string,
  signal?: AbortSignal,
): Promise<{ plan: Plan; diagnosed: ScanReport; scanned: Scanned }> {
  const { connection } = scanner;
  if (!connection.live) throw new UserError('input', 'Nothing can be repaired from files.', 'Connect to the cluster.');
  const { scan, report } = await scanner.scan({ extraSources: diagnosisSources(connection), signal });
  const world = await confirmedWorld(connection, scan, undefined, signal);
  const repairs = repairsFor(connection.cloud, connection.target);
  const lifecycle = connection.cloud?.lifecycle;

  const timeline = timelineNameOf(world, name);
  const options: Option[] = [
    ...observe(world)
      .filter((finding) => concerns(finding, name, timeline))
      .map((finding) => ({ finding, repair: repairs.find((kind) => kind.name === finding.repair) })),
    ...(lifecycle?.findings(scan, name) ?? []).map((finding) => ({
      finding,
      repair: lifecycle?.repairs.find((kind) => finding.repair && kind.candidates.name === finding.object.source),
    })),
  ].sort((left, right) => byGravity(left.finding, right.finding));

  const repairable = options.filter(({ finding, repair }) => repair && isNamed(finding.object, name));
  const ids = [...new Set(repairable.map(({ finding }) => finding.object.id ?? ''))];
  if (ids.length > 1)
    throw new UserError('input', `Several objects are named ${name}.`, `Give one of: ${ids.join(', ')}`);
  const repair = repairable[0]?.repair;
  if (!repair) throw noRepair(name, options, report);

  const scanned = await scanner.scan({ kinds: [repair], signal });
  const judged = scanned.report;
  const resources = judged.resources.filter(({ id }) => idKey(id) === idKey(ids[0] ?? ''));
  if (resources.length === 0) throw noRepair(name, [], judged);
  return { plan: planTargeted(judged, resources), diagnosed: report, scanned };
}

function isNamed({ id, name, namespace = '' }: ObjectRef, wanted: string): boolean {
  return [id, name, `${namespace}/${name}`].includes(wanted);
}

function noRepair(name: string, options: readonly Option[], { sources }: ScanReport): UserError {
  const { finding } = options.find((option) => option.repair) ?? options[0] ?? {};
  if (finding) return new UserError('refused', `Flotsam has no repair for ${name}. ${finding.summary}`, finding.remedy);
  const gap = sources.find(({ error }) => error !== undefined);
  if (gap)
    return new UserError(
      'unavailable',
      `No finding is about ${name}, but ${gap.name} could not be read. ${gap.error ?? ''}`,
      gap.fix ?? '',
    );
  return new UserError(
    'input',
    `No finding is about ${name}, so there is nothing to repair.`,
    nextStep('See what is known about it.', { type: 'diagnose', name }),
  );
}
