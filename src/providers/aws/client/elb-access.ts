import type { AccessCheck } from '../../../engine/model/access.ts';
import type { Kind } from '../../../engine/model/kind.ts';
import { AWS_SIDE } from '../descriptors/descriptor.ts';
import { loadBalancers } from '../descriptors/load-balancer.ts';
import { targetGroups } from '../descriptors/target-group.ts';
import { ELB_REQUESTS, elbPermissionOf, type Listing } from './elb-requests.ts';
import type { Elb } from './elb.ts';
import { AwsError } from './failures.ts';

const NO_ACCOUNT = '000000000000';
const MADE_UP_NAME = 'flotsam-doctor';

type Finding = Pick<AccessCheck, 'status' | 'found' | 'fix'>;

/** ELB has no `DryRun`. A read is tried on something made up, which is refused before it is looked for. A delete is not tried. */
export async function checkElbAccess(
  elb: Elb,
  account: string | undefined,
  kinds: readonly Kind[],
  signal?: AbortSignal,
): Promise<AccessCheck[]> {
  const arn = (path: string): string =>
    `arn:aws:elasticloadbalancing:${elb.connection.region}:${account ?? NO_ACCOUNT}:${path}/${MADE_UP_NAME}/0000000000000000`;
  const [balancer, group] = [arn('loadbalancer/app'), arn('targetgroup')];
  const ask = ELB_REQUESTS;
  const needs = new Map<unknown, { reads: Listing[]; remove: { action: string } }>([
    [
      loadBalancers,
      {
        reads: [
          ask.balancers({ ids: [balancer] }),
          ask.tags([balancer]),
          ask.attributes(balancer),
          ask.classicHealth(MADE_UP_NAME),
        ],
        remove: ask.deleteBalancer(balancer),
      },
    ],
    [
      targetGroups,
      { reads: [ask.targetGroups({ ids: [group] }), ask.health(group)], remove: ask.deleteTargetGroup(group) },
    ],
  ]);

  const checks = kinds.map(async ({ name, plural, candidates }): Promise<AccessCheck[]> => {
    const need = needs.get(candidates);
    if (!need) return [];
    const problems = await Promise.all(need.reads.map((request) => tryRead(elb, request, signal)));
    const allowed: Finding = { status: 'ok', found: `${need.reads.map(elbPermissionOf).join(', ')} are allowed.` };
    return [
      { side: AWS_SIDE, check: `Read ${plural}`, ...(problems.find(Boolean) ?? allowed) },
      {
        side: AWS_SIDE,
        check: `Delete ${plural}`,
        deletes: name,
        status: 'unknown',
        found: `${elbPermissionOf(need.remove)} has no dry run, so it was not tried.`,
        fix: 'Compare your permissions with deploy/aws/load-balancer-policy.json.',
      },
    ];
  });
  return (await Promise.all(checks)).flat();
}

async function tryRead(elb: Elb, request: Listing, signal?: AbortSignal): Promise<Finding | undefined> {
  try {
    await elb.describe(request, signal);
    return undefined;
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    if (error.type === 'refused' && error.code !== undefined) return undefined;
    return { status: error.type === 'forbidden' ? 'denied' : 'unknown', found: error.gap.error, fix: error.gap.fix };
  }
}
