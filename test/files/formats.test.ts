// What a release has stored must open whole in every later one. These fixtures are never edited.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FirstSeen } from '../../src/files/first-seen.ts';
import { readJournals } from '../../src/files/journal-reader.ts';
import { LastUsed } from '../../src/files/last-used.ts';
import { heartbeatKeys, isHeartbeatKey } from '../../src/providers/kubernetes/heartbeats.ts';
import { readPlan } from '../../src/files/plan-file.ts';
import { PolicyStore } from '../../src/files/policy-store.ts';
import { scratchFolder } from '../support/session.ts';

const fixture = (name: string) => join(import.meta.dirname, '../fixtures/formats', name);
const textOf = (name: string) => readFileSync(fixture(name), 'utf8');

function saved(name: string, content: string | Buffer) {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'journal'));
  writeFileSync(join(folder, name), content);
  return { folder, path: join(folder, name) };
}

describe('a plan', () => {
  const text = textOf('plan-v1.json');

  test('of version 1 with an order opens whole', async () => {
    expect(await readPlan(fixture('plan-v1-order.json'))).toEqual(JSON.parse(textOf('plan-v1-order.json')));
  });

  test('of version 1 opens whole, also after PowerShell has saved it', async () => {
    expect(await readPlan(fixture('plan-v1.json'))).toEqual(JSON.parse(text));
    expect(await readPlan(saved('plan', Buffer.from(`\uFEFF${text}`, 'utf16le')).path)).toEqual(JSON.parse(text));
  });

  test.each([
    [text.slice(0, 300), /cut short/],
    [text.replace('"version": 1', '"version": 2'), /only version 1/],
    ['{"version":1,"resources":[]}', /not a plan/],
  ])('that is damaged names the cause', async (content, message) => {
    await expect(readPlan(saved('plan', content).path)).rejects.toThrow(message);
  });
});

describe('a journal', () => {
  const text = textOf('journal-v1.jsonl');

  test('of version 1 opens whole', async () => {
    const { sweeps } = await readJournals(saved('journal/a.jsonl', text).folder);
    expect(sweeps).toMatchObject([{ status: 'finished', damagedLines: 0, actor: { user: 'on-call' } }]);
    expect(sweeps[0].items).toMatchObject([
      { kind: 'azure-nic', outcome: 'deleted', lastState: { name: 'aks-general-bbbbb' } },
      { kind: 'azure-vm', outcome: 'deleted', lastState: { name: 'aks-general-ddddd' } },
    ]);
  });

  test('torn after its first intent shows what may have been sent', async () => {
    const [begin, intent, next] = text.split('\n');
    const { sweeps } = await readJournals(saved('journal/a.jsonl', `${begin}\n${intent}\n${next.slice(0, 20)}`).folder);
    expect(sweeps).toMatchObject([{ status: 'interrupted', damagedLines: 1 }]);
    expect(sweeps[0].items.map(({ outcome }) => outcome)).toEqual(['unconfirmed', 'not-reached']);
  });

  test('of a later version is reported, not hidden', async () => {
    const { folder, path } = saved('journal/a.jsonl', text.replace('"version":1', '"version":2'));
    expect(await readJournals(folder)).toMatchObject({ sweeps: [], unreadable: [path] });
  });
});

describe('first-seen times', () => {
  const now = Date.parse('2026-12-02T00:00:00Z');
  const known = '0b1c6f0e-5d0a-4c57-9a55-0d6f3f6f2a11';

  test('of version 1 open whole, and two writers lose nothing', async () => {
    const { folder } = saved('first-seen.json', textOf('first-seen-v1.json'));
    const writers = await Promise.all([FirstSeen.load(folder), FirstSeen.load(folder)]);
    writers.forEach((writer, index) => writer.at(`new-${index}`, now));
    await Promise.all(writers.map((writer) => writer.save(now)));
    const later = await FirstSeen.load(folder);
    expect([known, 'new-0', 'new-1'].map((uid) => later.at(uid, now + 1))).toEqual([
      Date.parse('2026-12-01T08:00Z'),
      now,
      now,
    ]);
  });

  test('that cannot be read restart the grace, and are not overwritten', async () => {
    const { folder, path } = saved('first-seen.json', '{"version":2}');
    const firstSeen = await FirstSeen.load(folder);
    expect(firstSeen.at(known, now)).toBe(now);
    expect(await firstSeen.save(now)).toMatch(/later release/);
    expect(readFileSync(path, 'utf8')).toBe('{"version":2}');
  });
});

describe('last-used times', () => {
  const now = Date.parse('2026-12-02T00:00:00Z');
  const known = '0b1c6f0e-5d0a-4c57-9a55-0d6f3f6f2a11';

  test('of version 1 open whole, and never move back', async () => {
    const { folder } = saved('last-used.json', textOf('last-used-v1.json'));
    const earlier = Date.parse('2026-11-30T00:00:00Z');
    await (
      await LastUsed.load(folder)
    ).save(new Map([known, 'new'].map((key) => [key, earlier])), earlier, isHeartbeatKey);
    const later = await LastUsed.load(folder);
    expect([known, 'new', 'never'].map((uid) => later.at(uid, now))).toEqual([
      Date.parse('2026-12-01T08:00Z'),
      earlier,
      undefined,
    ]);
  });

  test('keep a heartbeat for a day, and an address for longer', async () => {
    const { folder } = saved('last-used.json', textOf('last-used-v1.json'));
    const [old, recent] = heartbeatKeys({ mode: 'live' }, ['old', 'recent']);
    const seen = new Map([
      [old, now - 25 * 3_600_000],
      [recent, now - 23 * 3_600_000],
      ['address', now - 25 * 3_600_000],
    ]);
    await (await LastUsed.load(folder)).save(seen, now, isHeartbeatKey);
    const later = await LastUsed.load(folder);
    expect([...seen.keys()].filter((key) => later.at(key, now) !== undefined)).toEqual([recent, 'address']);
  });

  test('that cannot be read are a gap, and are not overwritten', async () => {
    const { folder, path } = saved('last-used.json', '{"version":2}');
    const lastUsed = await LastUsed.load(folder);
    expect(lastUsed.gap?.error).toMatch(/later release/);
    expect(await lastUsed.save(new Map([[known, now]]), now, isHeartbeatKey)).toMatch(/later release/);
    expect(readFileSync(path, 'utf8')).toBe('{"version":2}');
  });
});

test('a policy of version 1 opens whole', async () => {
  const policy = await new PolicyStore({ user: fixture('policy-v1.yaml'), named: [], optional: [] }, [
    'azure-vm',
  ]).load();
  expect(policy.protections.map(({ entry }) => entry)).toEqual([
    { name: 'aks-gpu-*', kind: 'azure-vm', reason: 'long training runs' },
    { id: '*/aks-general-bbbbb' },
    { namespace: 'payments' },
    { group: 'mc_legacy_*', subnet: 'nodes-a', tag: 'team=ml' },
  ]);
  expect([...policy.prices]).toEqual([['azure-vm/Standard_D4s_v5', 120.5]]);
});
