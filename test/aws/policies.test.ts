import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CALLS } from '../../src/aws/client/calls.ts';

function allowedBy(name: string): string[] {
  const { Statement } = JSON.parse(readFileSync(`deploy/aws/${name}-policy.json`, 'utf8'));
  const statements: { Effect: string; Action: string | string[] }[] = Statement;
  return statements.flatMap(({ Effect, Action }) => (Effect === 'Allow' ? Action : [])).sort();
}

test('the policies allow the calls that are made, and no others', () => {
  const actions = Object.values(CALLS).map((calls) => calls.actions);
  expect(allowedBy('scanner')).toEqual(actions.map(({ describe }) => describe).sort());
  expect(allowedBy('sweeper')).toEqual(actions.flatMap(({ describe, remove }) => [describe, remove]).sort());
});
