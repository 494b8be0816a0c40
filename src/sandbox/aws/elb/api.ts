import { Refusal, type Reply } from '../../http/messages.ts';
import { EKS } from '../resources.ts';
import type { Ec2State } from '../state.ts';
import { attributesOf, instanceHealthOf, tagsOf, targetHealthOf } from './replies.ts';
import { classicId, described, elbIdOf, type Balancer, type ElbResource, type TargetGroup } from './resources.ts';
import { elbError, elbReply, type ElbErrorCode } from './xml.ts';

const CLASSIC_VERSION = '2012-06-01';
const MOST_NAMED = 20;
const MAX_PAGE_SIZE = 400;

interface Call {
  params: URLSearchParams;
  region: string;
  state: Ec2State;
}

type Actions = Record<string, ((call: Call) => object) | undefined>;

const V2: Actions = {
  DescribeLoadBalancers(call) {
    const all = call.state.elb.listBalancers().filter((each) => each.LoadBalancerArn);
    return describe('LoadBalancers', all, members('LoadBalancerArns', call), call);
  },
  DescribeTargetGroups: (call) =>
    describe('TargetGroups', call.state.elb.listTargetGroups(), members('TargetGroupArns', call), call),
  DescribeTags: (call) => tagsOf(members('ResourceArns', call).map((arn) => find(arn, call))),
  DescribeTargetHealth: (call) => targetHealthOf(find(param('TargetGroupArn', call), call) as TargetGroup),
  DescribeLoadBalancerAttributes: (call) => attributesOf(find(param('LoadBalancerArn', call), call) as Balancer),
  DeleteLoadBalancer: (call) => remove(param('LoadBalancerArn', call), call),
  DeleteTargetGroup: (call) => remove(param('TargetGroupArn', call), call),
};

const CLASSIC: Actions = {
  DescribeLoadBalancers(call) {
    const all = call.state.elb.listBalancers().filter((each) => !each.LoadBalancerArn);
    return describe('LoadBalancerDescriptions', all, members('LoadBalancerNames', call).map(classicId), call);
  },
  DescribeTags: (call) => tagsOf(members('LoadBalancerNames', call).map((name) => find(classicId(name), call))),
  DescribeInstanceHealth: (call) =>
    instanceHealthOf(find(classicId(param('LoadBalancerName', call)), call) as Balancer),
  DeleteLoadBalancer: (call) => remove(classicId(param('LoadBalancerName', call)), call),
};

/** Answers in the Query protocol of both versions. Everything is in the region of `EKS`. */
export function answerElb({ keyId, ...request }: Omit<Call, 'state'> & { keyId: string }, state: Ec2State): Reply {
  const call = { ...request, state };
  if (keyId !== state.accessKeyId) return elbError('InvalidClientTokenId');
  const [action, version] = [param('Action', call), param('Version', call)];
  const { classic, v2 } = state.elb.limits;
  const [actions, limits] = version === CLASSIC_VERSION ? [CLASSIC, classic] : [V2, v2];
  const carryOut = actions[action];
  if (!carryOut) return elbError('InvalidAction');
  if (!limits[action.startsWith('Describe') ? 'reads' : 'writes'].take()) return elbError('Throttling');
  if (state.deniedActions.has(action)) return elbError('AccessDenied');
  return elbReply(action, version, carryOut(call));
}

function describe(listKey: string, all: ElbResource[], ids: string[], call: Call): object {
  if (ids.length > 0) return { [listKey]: ids.map((id) => described(find(id, call))) };
  // The marker is the last id served, so that a page holds its place while others come and go.
  const matching = all
    .filter((each) => call.region === EKS.region && elbIdOf(each) > param('Marker', call))
    .sort((left, right) => (elbIdOf(left) < elbIdOf(right) ? -1 : 1));
  const items = matching.slice(0, Math.min(Number(param('PageSize', call) || MAX_PAGE_SIZE), call.state.maxPageSize));
  const last = items.at(-1);
  return {
    [listKey]: items.map(described),
    NextMarker: last && items.length < matching.length ? elbIdOf(last) : undefined,
  };
}

/** Succeeds for what is already gone. */
function remove(id: string, { state: { elb }, region }: Call): object {
  if (region !== EKS.region) return {};
  if (elb.get(id)?.isProtected) throw refusal('OperationNotPermitted');
  if (elb.isHeld(id)) throw refusal('ResourceInUse');
  elb.remove(id);
  return {};
}

/** One that is gone fails the whole call. */
function find(id: string, { state, region }: Call): ElbResource {
  const resource = region === EKS.region ? state.elb.get(id) : undefined;
  if (!resource) throw refusal(id.includes(':targetgroup/') ? 'TargetGroupNotFound' : 'LoadBalancerNotFound');
  return resource;
}

function members(name: string, { params }: Call): string[] {
  const values = [...params].flatMap(([key, value]) => (key.startsWith(`${name}.member.`) ? [value] : []));
  if (values.length > MOST_NAMED) throw refusal('ValidationError');
  return values;
}

function param(name: string, { params }: Call): string {
  return params.get(name) ?? '';
}

function refusal(code: ElbErrorCode): Refusal {
  return new Refusal(elbError(code));
}
