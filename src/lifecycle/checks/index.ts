import type { LifecycleCheck } from '../observation.ts';
import { claimWithoutNode } from './claim-without-node.ts';
import { cloudDeleteFailing } from './cloud-delete-failing.ts';
import { controllerAbsent } from './controller-absent.ts';
import { drainBlocked } from './drain-blocked.ts';
import { duplicateProviderId } from './duplicate-provider-id.ts';
import { foreignFinalizer } from './foreign-finalizer.ts';
import { initializedBeforeRegistered } from './initialized-before-registered.ts';
import { instanceGone } from './instance-gone.ts';
import { launchTerminateRace } from './launch-terminate-race.ts';
import { neverInitialized } from './never-initialized.ts';
import { neverLaunched } from './never-launched.ts';
import { neverRegistered } from './never-registered.ts';
import { nodeDeletedBeforeRegistered } from './node-deleted-before-registered.ts';
import { nodeMissingFinalizer } from './node-missing-finalizer.ts';
import { nodeWithoutClaim } from './node-without-claim.ts';
import { volumeWait } from './volume-wait.ts';
import { vulnerableVersion } from './vulnerable-version.ts';

/** The checks that can find a race in logs alone. */
export const RACE_CHECKS: readonly LifecycleCheck[] = [
  launchTerminateRace,
  initializedBeforeRegistered,
  nodeDeletedBeforeRegistered,
];

export const CHECKS: readonly LifecycleCheck[] = [
  ...RACE_CHECKS,
  nodeMissingFinalizer,
  vulnerableVersion,
  drainBlocked,
  volumeWait,
  cloudDeleteFailing,
  foreignFinalizer,
  controllerAbsent,
  neverLaunched,
  neverRegistered,
  neverInitialized,
  claimWithoutNode,
  nodeWithoutClaim,
  instanceGone,
  duplicateProviderId,
];
