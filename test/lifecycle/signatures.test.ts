import { describe, expect, test } from 'vitest';
import { findingsInLogs } from '../../src/lifecycle/findings.ts';
import { logLine } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { logIndexOf } from './support.ts';

const CLAIM = 'general-aaaaa';
const NODE = 'ip-10-0-0-1';
const instance = { 'provider-id': 'aws:///z/i-1' };
const FIELDS = {
  created: ['created nodeclaim', {}],
  launched: ['launched nodeclaim', instance],
  registered: ['registered nodeclaim', instance],
  initialized: ['initialized nodeclaim', instance],
  deleted: ['deleted nodeclaim', instance],
  deletedEmpty: ['deleted nodeclaim', { 'provider-id': '' }],
  deletedSilent: ['deleted nodeclaim', {}],
} as const;

const log = (steps: (keyof typeof FIELDS)[], claim = CLAIM) =>
  steps.map((step, index) => logLine(60_000 - 1000 * index, FIELDS[step][0], claim, FIELDS[step][1]));

const summarize = (lines: string[], audit?: object[]) =>
  findingsInLogs(logIndexOf(lines, audit)).map(
    ({ code, confidence, evidence }) =>
      `${code} ${confidence} ${evidence.map(({ location }) => location?.line).join()}`,
  );

describe('in Karpenter’s log', () => {
  test.each<[(keyof typeof FIELDS)[], string[]]>([
    [['launched', 'deletedEmpty'], ['launch-terminate-race proven 2,1']],
    [['deletedEmpty', 'launched'], ['launch-terminate-race proven 1,2']],
    [['deletedSilent', 'launched'], ['launch-terminate-race likely 1,2']],
    [['launched', 'initialized', 'registered'], ['initialized-before-registered proven 2,3']],
    [['launched', 'initialized'], ['initialized-before-registered possible 2,1']],
    [['created', 'launched', 'registered', 'initialized', 'deleted'], []],
    [['launched', 'registered', 'deletedSilent'], []],
    [['created', 'deletedEmpty'], []],
    [['launched', 'deleted'], []],
    [['initialized', 'deleted'], []],
  ])('%j', (steps, expected) => expect(summarize(log(steps))).toEqual(expected));

  test('halves of different claims are no race', () => {
    expect(summarize([...log(['launched']), ...log(['deletedEmpty'], 'general-bbbbb')])).toEqual([]);
  });

  test('times decide the order, not the files', () => {
    expect(summarize(log(['launched', 'registered', 'initialized']).reverse())).toEqual([]);
  });

  test('a missing line is put down to sampling in a release that has the fix', () => {
    const version = logLine(90_000, 'discovered karpenter version', '', { version: '1.3.0' });
    expect(summarize([version, ...log(['launched', 'initialized'])])).toEqual([]);
  });

  test('a race is still known after more ordinary claims than are remembered', () => {
    const others = Array.from({ length: 10_000 }, (_, index) => log(['launched'], `other-${index}`)).flat();
    const logIndex = logIndexOf([...log(['launched', 'deletedEmpty']), ...others]);
    expect(findingsInLogs(logIndex).map(({ object }) => object.name)).toEqual([CLAIM]);
    expect(logIndex.claims.names().length).toBeLessThan(5000);
  });
});

describe('in an audit log', () => {
  const KARPENTER = 'system:serviceaccount:kube-system:karpenter';
  const event = (username: string, verb: string, target: string, code: number, more = {}) => {
    const [resource, subresource] = target.split('/');
    const namespace = resource === 'leases' ? 'kube-node-lease' : undefined;
    const objectRef = { resource, subresource, namespace, name: resource === 'nodeclaims' ? CLAIM : NODE };
    return { stage: 'ResponseComplete', verb, user: { username }, objectRef, responseStatus: { code }, ...more };
  };
  const withId = { requestObject: { status: { providerID: 'aws:///z/i-1' } } };
  const created = event(KARPENTER, 'create', 'nodeclaims', 201);
  const deleted = event('ana', 'delete', 'nodeclaims', 200);
  const lost = event(KARPENTER, 'patch', 'nodeclaims/status', 404);
  const written = event(KARPENTER, 'patch', 'nodeclaims/status', 200);

  const joined = [event('kubelet', 'create', 'nodes', 201), event('kubelet', 'create', 'leases', 201)];
  const removal = event(KARPENTER, 'delete', 'nodes', 200);
  const leak = [event('gc', 'delete', 'leases', 200), event('kubelet', 'update', 'leases', 201)];
  const patch = event(KARPENTER, 'patch', 'nodes', 200);

  test.each<[string, object[], string[]]>([
    ['a lost write', [created, deleted, lost], ['launch-terminate-race likely 3,2']],
    ['a lost providerID', [created, deleted, { ...lost, ...withId }], ['launch-terminate-race proven 3,2']],
    ['a late write to a claim that had its providerID', [created, { ...written, ...withId }, deleted, lost], []],
    ['the same without bodies', [created, written, deleted, lost], []],
    ['a claim older than the log', [deleted, lost], []],
    ['a launch that Karpenter gave up', [created, event(KARPENTER, 'delete', 'nodeclaims', 200), lost], []],
    ['somebody else’s 404', [created, deleted, event('ana', 'patch', 'nodeclaims', 404)], []],
    [
      'an unregistered Node’s Lease made again',
      [...joined, removal, ...leak],
      ['node-deleted-before-registered proven 5,3,4'],
    ],
    ['the same for a Node older than the log', [removal, ...leak], ['node-deleted-before-registered possible 3,1,2']],
    [
      'a patched Node that no finalizer held',
      [...joined, patch, { ...removal, responseObject: { kind: 'Status' } }, ...leak],
      ['node-deleted-before-registered proven 6,4,5'],
    ],
    ['a Node that may have registered', [...joined, patch, removal, ...leak], []],
    ['a Node that a person deleted', [...joined, event('ana', 'delete', 'nodes', 200), ...leak], []],
    ['a Lease that stays deleted', [...joined, removal, leak[0]!], []],
    ['a name that a new machine takes', [...joined, removal, leak[0]!, ...joined.toReversed()], []],
    ['a dry run', [...joined, { ...removal, requestURI: '/api/v1/nodes/x?dryRun=All' }, ...leak], []],
  ])('%s', (_, events, expected) => expect(summarize([], events)).toEqual(expected));
});
