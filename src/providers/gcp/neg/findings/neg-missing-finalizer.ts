import { nextStep } from '../../../../common/next-step.ts';
import type { Finding } from '../../../../engine/model/finding.ts';
import { seenItems } from '../../../../engine/model/source.ts';
import { decidingCheck } from '../../../../engine/model/verdict.ts';
import type { Scan } from '../../../../engine/scan/scan.ts';
import { refTo } from '../../../kubernetes/object.ts';
import { svcnegs } from '../cluster-sources.ts';
import { hasFinalizer, NEG_FINALIZER, originOf } from '../record.ts';
import { assessRepair } from '../rules/neg-finalizer.ts';
import { qualifiedName } from '../wants.ts';

/** A record that would vanish with its Service, and so leak its NEGs. */
export function negMissingFinalizer({ facts }: Scan): Finding[] {
  return seenItems(facts.read(svcnegs))
    .filter((record) => originOf(record) && !hasFinalizer(record) && record.metadata.deletionTimestamp === undefined)
    .map((record) => {
      const { checks, reason } = assessRepair(record, { facts });
      const obstacle = decidingCheck(checks);
      return {
        code: 'neg-missing-finalizer',
        severity: 'warning',
        confidence: 'proven',
        object: refTo(svcnegs, record),
        summary: `${qualifiedName(record)} lacks ${NEG_FINALIZER}.`,
        cause: `The controller sets it only at creation, and something has removed it. ${reason}`,
        remedy: obstacle?.found ?? nextStep('Put it back.', { type: 'repair', name: record.metadata.name }),
        evidence: checks,
        repair: obstacle ? undefined : `Add ${NEG_FINALIZER} to ${qualifiedName(record)}`,
      };
    });
}
