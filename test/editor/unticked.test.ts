import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Target } from '../../src/engine/model/target.ts';
import { ticksOver } from '../panel/support.ts';

const PROD: Target = { mode: 'live', cluster: { name: 'prod', server: 'https://prod', uid: 'uid-1' } };
const item = (id: string, ...takes: string[]) => ({ id, takes: takes.map((id) => ({ kind: 'part', id, name: id })) });

test('an untick holds in another window, under another name and in another case, and in no other cluster', () => {
  const stored = {};
  ticksOver(stored)
    .of(PROD)
    .untick([item('/NICs/A')]);
  const later = ticksOver(stored);
  const has = (target: Target) => later.of(target).has(item('/nics/a'));
  expect(has({ mode: 'live', cluster: { name: 'prod-admin', server: 'https://proxy', uid: 'uid-1' } })).toBe(true);
  expect(has({ mode: 'live', cluster: { name: 'prod', server: 'https://prod', uid: 'uid-2' } })).toBe(false);
  expect(has({ ...PROD, mode: 'demo' })).toBe(false);
});

test('what would take an unticked resource with it stays out too, until it is ticked', () => {
  const unticked = ticksOver().of(PROD);
  unticked.untick([item('nic'), item('other')]);
  expect(unticked.has(item('vm', 'nic'))).toBe(true);
  unticked.tick([item('vm', 'nic')]);
  expect([item('vm', 'nic'), item('other')].map((each) => unticked.has(each))).toEqual([false, true]);
});

test('what an unticked resource would take along stays out once that resource is gone', () => {
  const unticked = ticksOver().of(PROD);
  unticked.untick([item('record', 'neg')]);
  expect(unticked.has(item('neg'))).toBe(true);
});

test("a window notices another's ticks once, and never its own", () => {
  const stored = {};
  const [here, there] = [ticksOver(stored), ticksOver(stored)];
  here.of(PROD).untick([item('a')]);
  expect(here.hasChangedElsewhere()).toBe(false);
  there.of(PROD).untick([item('b')]);
  expect([here.hasChangedElsewhere(), here.hasChangedElsewhere()]).toEqual([true, false]);
});

test('a late echo of an earlier write loses no untick', () => {
  const stored = {};
  const unticked = ticksOver(stored).of(PROD);
  unticked.untick([item('a')]);
  const echo = { ...stored };
  unticked.untick([item('b')]);
  Object.assign(stored, echo);
  expect(unticked.has(item('b'))).toBe(true);
  unticked.untick([item('c')]);
  expect(Object.values(stored)).toEqual([['a', 'b', 'c']]);
});

test('version 1 opens', () => {
  const stored = JSON.parse(readFileSync(new URL('../fixtures/formats/unticked-v1.json', import.meta.url), 'utf8'));
  expect(ticksOver(stored).of(PROD).has(item('/nics/a'))).toBe(true);
});
