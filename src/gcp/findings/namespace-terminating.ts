import type { Finding } from '../../engine/finding.ts';
import { GRACE } from '../../engine/kind.ts';
import type { Scan } from '../../engine/scan.ts';
import { seenItems } from '../../engine/source.ts';
import { counted, listed, shellWord } from '../../engine/text.ts';
import { formatDuration, parseTime } from '../../engine/time.ts';
import { namespaces, svcnegs } from '../cluster-sources.ts';
import { hasFinalizer } from '../record.ts';
import { objectRef } from './subject.ts';

/** What holds the namespace that the user asked about: its NEG records, and all that its controller reports. */
export function namespaceTerminating({ facts, now }: Scan, subject: string | undefined): Finding[] {
  const namespace = seenItems(facts.read(namespaces)).find(({ metadata }) => metadata.name === subject);
  const deletedAt = parseTime(namespace?.metadata.deletionTimestamp);
  if (!namespace || deletedAt === undefined) return [];

  const { name, finalizers } = namespace.metadata;
  const records = seenItems(facts.read(svcnegs))
    .filter((record) => record.metadata.namespace === name && hasFinalizer(record))
    .map((record) => record.metadata.name);
  const evidence = [
    ...(records.length > 0
      ? [{ check: 'NEG records', source: svcnegs.name, found: `The NEG finalizer holds ${listed(records)}.` }]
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
  return [
    {
      code: 'namespace-terminating',
      severity: now - deletedAt < GRACE.network.ms ? 'info' : 'error',
      confidence: evidence.length > 0 ? 'proven' : 'possible',
      object: objectRef(namespaces, namespace),
      summary: `Namespace ${name} has been Terminating for ${formatDuration(now - deletedAt)}${holder}.`,
      cause: causeOf(records, evidence),
      remedy:
        records.length > 0
          ? `Follow the remedy of each record. To see what a sweep would release: flotsam sweep --namespace ${shellWord(name)} --dry-run`
          : `Release what its conditions name: kubectl describe namespace ${shellWord(name)}`,
      evidence,
    },
  ];
}

/** The controller's conditions repeat the NEG records at length, so beside those they are left to the evidence. */
function causeOf(records: readonly string[], evidence: readonly { found: string }[]): string {
  const causes = records.length > 0 ? evidence.slice(0, 1) : evidence;
  return causes.map(({ found }) => found).join(' ') || 'The namespace controller reports nothing that holds it.';
}
