import type { Reply, Request } from '../http/messages.ts';
import { answerElb } from './elb/api.ts';
import {
  EKS,
  idOf,
  isHidden,
  isOfType,
  type Ec2Instance,
  type Ec2Resource,
  type Ec2Type,
  type Ec2Volume,
} from './resources.ts';
import { listOfType, refusal, ROUTES } from './routes.ts';
import { describeReferences, describeRules } from './security-groups.ts';
import type { Ec2State } from './state.ts';
import { ec2Error, ec2Reply } from './xml.ts';

interface Call {
  params: URLSearchParams;
  region: string;
  state: Ec2State;
}

const READ = /^(Describe|Get)/;
const CREDENTIAL = /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)\//;

const ACTIONS = new Map([
  ...(Object.keys(ROUTES) as Ec2Type[]).flatMap((type): [string, (call: Call) => object][] => [
    [ROUTES[type].describe.action, (call) => describe(type, call)],
    [ROUTES[type].remove.action, (call) => remove(type, call)],
  ]),
  ['CreateSnapshot', createSnapshot],
  ['DescribeSnapshots', ({ params, state }) => state.snapshots.describe(listParam(params, 'Filter.1.Value'))],
  ['DescribeSecurityGroupRules', ({ params, state }) => describeRules(listParam(params, 'Filter.1.Value'), state)],
  ['DescribeSecurityGroupReferences', ({ params, state }) => describeReferences(listParam(params, 'GroupId'), state)],
  ['DescribeSubnets', ({ params, state }) => state.subnets.describe(listParam(params, 'Filter.1.Value'))],
  ['GetSubnetCidrReservations', ({ params, state }) => state.subnets.reservationsOf(params.get('SubnetId') ?? '')],
  ['DescribeVpcEndpointServiceConfigurations', ({ state }) => state.elb.listEndpointServices()],
]);

export function isEc2Write({ body }: Request): boolean {
  const params = new URLSearchParams(body);
  return !READ.test(params.get('Action') ?? '') && params.get('DryRun') !== 'true';
}

/** Answers in EC2's Query protocol. Of a signature, only the key and the region are looked at. */
export function answer({ headers, body }: Request, state: Ec2State): Reply {
  const [, keyId = '', region = '', service] = CREDENTIAL.exec(headers.authorization ?? '') ?? [];
  const params = new URLSearchParams(body);
  if (service === 'elasticloadbalancing') return answerElb({ params, keyId, region }, state);
  if (service !== 'ec2' || keyId !== state.accessKeyId) return ec2Error('AuthFailure');

  const action = params.get('Action') ?? '';
  const carryOut = ACTIONS.get(action);
  if (!carryOut) return ec2Error('InvalidAction');
  if (!state.limits[READ.test(action) ? 'reads' : 'writes'].take()) return ec2Error('RequestLimitExceeded');
  if (state.deniedActions.has(action)) return ec2Error('UnauthorizedOperation');
  if (params.get('DryRun') === 'true') return ec2Error('DryRunOperation');
  state.store.settle();
  state.elb.settle();
  return ec2Reply(action, carryOut({ params, region, state }));
}

function describe(type: Ec2Type, call: Call): object {
  const { params, region, state } = call;
  const ids = listParam(params, ROUTES[type].idParam);
  for (const id of ids) find(type, id, call);
  const maxResults = params.get('MaxResults');
  if (ids.length > 0 && maxResults !== null) throw refusal('InvalidParameterCombination');

  const filters = filtersOf(type, params);
  if (type === 'eni' && ids.length === 0 && maxResults === null && state.store.list(type).length > state.maxPageSize) {
    throw refusal('OperationNotPermitted', 'This request has too many results. Use pagination.');
  }
  if (ids.length === 0 && params.get('IncludeManagedResources') !== 'true') filters.push((each) => !isHidden(each));
  // The token is the last id served, so that a page holds its place while others come and go.
  const after = params.get('NextToken') ?? '';
  const matching = state.store
    .list(type)
    .filter((each) => isIn(region, each) && idOf(each) > after && (ids.length === 0 || ids.includes(idOf(each))))
    .filter((each) => filters.every((matches) => matches(each)))
    .sort((left, right) => (idOf(left) < idOf(right) ? -1 : 1));
  const items = matching.slice(0, maxResults === null ? Infinity : Math.min(Number(maxResults), state.maxPageSize));
  const last = items.at(-1);
  return { ...listOfType(type, items), NextToken: last && items.length < matching.length ? idOf(last) : undefined };
}

function remove(type: Ec2Type, call: Call): object {
  const {
    idParam,
    remove: { carryOut },
  } = ROUTES[type];
  const several = listParam(call.params, idParam);
  const ids = several.length > 0 ? several : [call.params.get(idParam) ?? ''];
  return carryOut(
    ids.map((id) => find(type, id, call)),
    call.state,
  );
}

function createSnapshot(call: Call): object {
  const volume = find('volume', call.params.get('VolumeId') ?? '', call) as Ec2Volume;
  return call.state.snapshots.create(volume, call.params.get('Description') ?? '');
}

function filtersOf(type: Ec2Type, params: URLSearchParams): ((resource: Ec2Resource) => boolean)[] {
  const { idFilter, stateFilter, filters } = ROUTES[type];
  return [...params]
    .filter(([key]) => /^Filter\.\d+\.Name$/.test(key))
    .map(([key, name]) => {
      const valuesOf = filters?.[name];
      if (name !== idFilter && name !== stateFilter && !valuesOf)
        throw refusal('InvalidParameterValue', `The filter '${name}' is invalid`);
      const values = new Set<unknown>(listParam(params, key.replace(/Name$/, 'Value')));
      if (valuesOf) return (resource) => valuesOf(resource).some((value) => values.has(value));
      return (resource) => values.has(name === idFilter ? idOf(resource) : stateOf(resource));
    });
}

function stateOf({ State, Status }: Ec2Resource): string {
  return ((State as Ec2Instance['State'] | undefined)?.Name ?? State ?? Status) as string;
}

function find(type: Ec2Type, id: string, { state, region }: Call): Ec2Resource {
  const resource = isOfType(id, type) ? state.store.resources.get(id) : undefined;
  if (!resource || !isIn(region, resource)) throw refusal(ROUTES[type].notFound);
  return resource;
}

function isIn(region: string, { Placement, AvailabilityZone }: Ec2Resource): boolean {
  const zone = (Placement as Ec2Instance['Placement'] | undefined)?.AvailabilityZone ?? AvailabilityZone ?? EKS.zone;
  return (zone as string).startsWith(region);
}

function listParam(params: URLSearchParams, name: string): string[] {
  return [...params].flatMap(([key, value]) => (key.startsWith(`${name}.`) ? [value] : []));
}
