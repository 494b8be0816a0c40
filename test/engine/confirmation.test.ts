import { expect, test } from 'vitest';
import { allKinds } from '../../src/app/catalog.ts';
import { confirmationOf } from '../../src/engine/sweep/approval.ts';

const kinds = allKinds();
const item = (kind: string, takes: string[] = []) => ({
  kind,
  id: kind,
  name: kind,
  takes: takes.map((each) => ({ kind: each, id: each, name: each })),
});

test.each([
  ['a disk and a NIC', [item('azure-disk'), item('azure-nic')], ['azure-disk'], []],
  [
    'a disk and a VM, whose own disk goes with it',
    [item('azure-disk'), item('azure-vm', ['azure-disk'])],
    ['azure-disk'],
    ['azure-vm'],
  ],
  ['an instance with no volume listed', [item('aws-instance')], [], ['aws-instance']],
  ['a volume', [item('aws-volume')], ['aws-volume'], []],
  ['a lease', [item('node-lease')], [], []],
])('what a snapshot covers, and what asking for one keeps, of %s', (_, items, can, cannot) => {
  const { canSnapshot, cannotSnapshot } = confirmationOf(items, { kinds, machinesEnded: 0 });
  expect([canSnapshot, cannotSnapshot].map((some) => some.map(({ name }) => name))).toEqual([can, cannot]);
});
