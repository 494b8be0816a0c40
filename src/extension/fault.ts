import { CLUSTER_SIDE } from '../common/ids.ts';
import { after, type NextStep } from '../common/next-step.ts';
import { capitalised } from '../common/text.ts';
import { troubleOf, type Trouble } from '../common/trouble.ts';
import type { SourceReport } from '../engine/scan/report.ts';
import type { Connection } from './connections.ts';

/** Why a connection cannot speak for its cluster or its cloud. */
export interface Fault {
  /** A word or two, such as `Expired`. */
  cause: string;
  explanation: NextStep;
  trouble?: Trouble;
  side?: string;
}

/** A list that is only forbidden leaves a scan incomplete, and the connection sound. */
export function faultOf({ failure, target }: Connection): Fault | undefined {
  const whole = failure ?? target?.failure;
  const source = whole ? undefined : target?.scan?.sources.find(isCutOff);
  const failed = whole ?? source;
  if (!failed) return undefined;
  const { side, fix } = failed;
  const trouble = troubleOf(failed);
  const cloud = side === undefined || side === CLUSTER_SIDE ? undefined : (target?.cloud?.title ?? 'the cloud');
  return {
    cause: causeOf(trouble, cloud),
    explanation: after(whole?.message ?? source?.error ?? '', fix),
    trouble,
    side,
  };
}

function isCutOff(source: SourceReport): boolean {
  const trouble = troubleOf(source);
  return !source.optional && (trouble === 'signed-out' || trouble === 'unreachable');
}

export function causeOf(trouble: Trouble | undefined, cloud?: string): string {
  switch (trouble) {
    case 'signed-out':
      return cloud ? `Signed out of ${cloud}` : 'Expired';
    case 'unreachable':
      return cloud ? capitalised(`${cloud} unreachable`) : 'Unreachable';
    case 'forbidden':
      return 'Forbidden';
    case undefined:
      return 'Failed';
  }
}
