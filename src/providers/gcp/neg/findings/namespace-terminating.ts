import { groupBy } from '../../../../common/collections.ts';
import { nextStep, withKubectl } from '../../../../common/next-step.ts';
import { counted, listed } from '../../../../common/text.ts';
import { formatDuration, parseTime } from '../../../../common/time.ts';
import type { Finding } from '../../../../engine/model/finding.ts';
import { GRACE } from '../../../../engine/model/kind.ts';
import { seenItems } from '../../../../engine/model/source.ts';
import type { Scan } from '../../../../engine/scan/scan.ts';
import { refTo, type ItemOf } from '../../../kubernetes/object.ts';
import { namespaces, svcnegs } from '../cluster-sources.ts';
import { hasFinalizer, NEG_FINALIZER } from '../record.ts';

/** What holds a Terminating namespace. Unless it was asked about, it is reported only when NEG records have long held it. */
export function namespaceTerminating({ facts, now }: Scan, subject: string | undefined): Finding[] {
  const heldIn = groupBy(seenItems(facts.read(svcnegs)).filter(hasFinalizer), ({ metadata }) => metadata.namespace);
  return seenItems(facts.read(namespaces)).flatMap((namespace) => {
    const { name, deletionTimestamp } = namespace.metadata;
    const deletedAt = parseTime(deletionTimestamp);
    if (deletedAt === undefined) return [];
    const records = heldIn.get(name)?.map(({ metadata }) => metadata.name) ?? [];
    const isStuck = records.length > 0 && now - deletedAt >= GRACE.network.ms;
    return (subject === undefined ? isStuck : subject === name) ? [findingOf(namespace, records, now - deletedAt)] : [];
  });
}

function findingOf(namespace: ItemOf<typeof namespaces>, records: readonly string[], terminatingMs: number): Finding {
  const { name, finalizers } = namespace.metadata;
  const evidence = [
    ...(records.length > 0
      ? [
          {
            check: 'NEG records',
            source: svcnegs.name,
            found: `The finalizer ${NEG_FINALIZER} holds ${listed(records)}.`,
          },
        ]
      : []),
    ...namespace.status.conditions
      .filter(({ status }) => status === 'True')
      .map(({ type, message = type }) => ({ check: type, source: namespaces.name, found: `${message}.` })),
    ...finalizers.map((each) => ({
      check: 'Finalizer',
      source: namespaces.name,
      found: `It has the finalizer ${each}.`,
    })),
  ];
  const holder = records.length > 0 ? `, held by ${counted(records.length, 'NEG record')}` : '';
  return {
    code: 'namespace-terminating',
    severity: terminatingMs < GRACE.network.ms ? 'info' : 'error',
    confidence: evidence.length > 0 ? 'proven' : 'possible',
    object: refTo(namespaces, namespace),
    summary: `Namespace ${name} has been Terminating for ${formatDuration(terminatingMs)}${holder}.`,
    cause: causeOf(records, evidence),
    remedy:
      records.length > 0
        ? nextStep('Follow the remedy of each record. A dry run shows what a sweep would release.', {
            type: 'sweep',
            namespace: name,
            dryRun: true,
          })
        : withKubectl('Release what its conditions name.', 'describe', 'namespace', name),
    evidence,
  };
}

/** The controller's conditions repeat the NEG records at length, so beside those they are left to the evidence. */
function causeOf(records: readonly string[], evidence: readonly { found: string }[]): string {
  const causes = records.length > 0 ? evidence.slice(0, 1) : evidence;
  return causes.map(({ found }) => found).join(' ') || 'The namespace controller reports nothing that holds it.';
}
