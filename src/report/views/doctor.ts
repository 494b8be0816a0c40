import { groupBy } from '../../common/collections.ts';
import { counted } from '../../common/text.ts';
import type { AccessCheck } from '../../engine/model/access.ts';
import type { DoctorReport } from '../documents.ts';

/** What every face says of the checks as a whole. */
export function doctorView({ checks }: DoctorReport): { headline: string; worst: AccessCheck['status'] } {
  const {
    denied = [],
    unknown = [],
    optional = [],
  } = Object.fromEntries(groupBy(checks, (check) => (check.optional ? 'optional' : check.status)));
  const sentences = [
    ...(denied.length > 0 ? [`${counted(denied.length, 'check')} failed.`] : []),
    ...(optional.length > 0
      ? [
          `${counted(optional.length, 'permission is', 'permissions are')} missing that only newer kinds or a watch need. Update the roles to use those.`,
        ]
      : []),
    ...(unknown.length > 0 ? [`${counted(unknown.length, 'check')} could not be made.`] : []),
  ];
  return {
    headline: sentences.join(' ') || 'Every check passed.',
    worst: denied.length > 0 ? 'denied' : unknown.length + optional.length > 0 ? 'unknown' : 'ok',
  };
}
