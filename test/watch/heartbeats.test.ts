import { expect, test } from 'vitest';
import { isHeartbeat } from '../../src/providers/kubernetes/change.ts';
import { nodeLeases, nodes } from '../../src/providers/kubernetes/sources.ts';
import { ago, lease, microTimeAgo, minutes, node, seconds } from '../../src/sandbox/index.ts';
import { merge } from '../../src/sandbox/json.ts';

const LEASE = lease('aks-a', { renewedAgoMs: seconds(10) });
const NODE = node('aks-a');
const [READY] = (NODE.status as { conditions: object[] }).conditions;
const renewed = { metadata: { resourceVersion: '9' }, spec: { renewTime: microTimeAgo(0) } };
const asListed = { apiVersion: null, kind: null };

test.each([
  ['a renewal', LEASE, merge(LEASE, renewed), true],
  ['a renewal of a Lease that came in a list', merge(LEASE, asListed), merge(LEASE, renewed), true],
  [
    'a renewal after a long silence',
    merge(LEASE, { spec: { renewTime: microTimeAgo(minutes(5)) } }),
    merge(LEASE, renewed),
    false,
  ],
  ['a first renewal', merge(LEASE, { spec: { renewTime: null } }), merge(LEASE, renewed), false],
  ['a renewal that adds an owner', LEASE, merge(lease('aks-a', { owner: NODE }), renewed), false],
])('whether %s is a heartbeat', (_, before, after, expected) => {
  expect(isHeartbeat(nodeLeases.parse(before), nodeLeases.parse(after))).toBe(expected);
});

test.each([
  ['the same status again', { lastHeartbeatTime: ago(0) }, true],
  ['another status', { lastHeartbeatTime: ago(0), status: 'False' }, false],
])('whether %s is a Node’s heartbeat', (_, change, expected) => {
  const withReady = (condition: object) => merge(NODE, { status: { conditions: [{ ...READY, ...condition }] } });
  const before = merge(withReady({ lastHeartbeatTime: ago(minutes(5)) }), asListed);
  expect(isHeartbeat(nodes.parse(before), nodes.parse(withReady(change)))).toBe(expected);
});
