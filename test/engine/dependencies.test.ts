import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../src/common/time.ts';
import { valueOf } from '../../src/engine/model/facts.ts';
import type { Kind } from '../../src/engine/model/kind.ts';
import { heldBy, objection } from '../../src/engine/model/verdict.ts';
import { contradictionIn } from '../../src/engine/sweep/plan-checks.ts';
import { planTargeted, planTeardown, shrinkPlan, type Plan } from '../../src/engine/sweep/plan.ts';
import { withoutLaterKinds } from '../../src/engine/sweep/released-kinds.ts';
import type { SweepReport } from '../../src/engine/sweep/result.ts';
import { guideOf, planTrees } from '../../src/report/views/plan-tree.ts';
import { things, toyWorld, type Thing } from './toy.ts';

type Part = Thing & { heldBy?: string[]; isOwn?: boolean; staleUntil?: number; busyUntil?: number };

/** Things that hold each other, as the parts of a load balancer do. */
function chains(changes: Partial<Kind<Thing>> = {}) {
  const plain = toyWorld().kind;
  const seen: Record<string, string[]> = {};
  const toy = toyWorld({
    witnesses: [{ source: things }, ...plain.witnesses],
    judge(part: Part, context) {
      const assessment = plain.judge(part, context);
      if (context.predecessors) seen[part.id] = context.predecessors.map(({ item }) => item.id).sort();
      const isStale = context.now < (part.staleUntil ?? 0);
      const holders = (part.heldBy ?? []).filter((id) => isStale || valueOf(context.facts.byId(things, id)));
      const answers = [
        ...holders.map((id) => heldBy(id, `${id} holds it.`)),
        ...(context.now < (part.busyUntil ?? 0) ? [objection('in-flight', 'Interfaces linger.')] : []),
      ];
      const checks = answers.map((answer) => ({ check: 'Holder', source: 'things', ...answer }));
      return { ...assessment, checks: [...assessment.checks, ...checks], isHoldersOwn: part.isOwn };
    },
    ...changes,
  });
  const add = (id: string, part: Partial<Part> = {}) => toy.world.add(id, part);
  const change = (id: string, part: Partial<Part>) =>
    toy.world.things.set(id, { ...toy.world.things.get(id)!, ...part });
  return { ...toy, add, change, seen };
}

/** Named against the alphabet, which is the order of things that stand alone. */
function threeDeep(changes?: Partial<Kind<Thing>>) {
  const toy = chains(changes);
  toy.add('rule');
  toy.add('proxy', { heldBy: ['rule'], isOwn: true });
  toy.add('map', { heldBy: ['proxy'], isOwn: true });
  return toy;
}

const ids = ({ items }: Plan) => items.map(({ id }) => id);
const outcomes = ({ results }: SweepReport) => Object.fromEntries(results.map(({ id, outcome }) => [id, outcome]));
const pick = ({ report }: Awaited<ReturnType<ReturnType<typeof chains>['look']>>, ...names: string[]) =>
  planTargeted(
    report,
    report.resources.filter(({ id }) => names.includes(id)),
  );

describe('planning', () => {
  test('what only the plan holds is blocked in a scan, and goes after its holder', async () => {
    const { world, look, seen } = threeDeep();
    const scanned = await look();
    expect(scanned.verdicts).toEqual({ rule: 'orphan', proxy: 'blocked', map: 'blocked' });
    expect(scanned.plan.items).toMatchObject([{ id: 'rule' }, { after: ['rule'] }, { after: ['proxy'] }]);
    expect(scanned.plan.skipped).toEqual([]);
    expect(outcomes(await scanned.apply())).toEqual({ rule: 'deleted', proxy: 'deleted', map: 'deleted' });
    expect(world.log.filter((line) => /^(get|send)/.test(line))).toEqual(
      ['rule', 'proxy', 'map'].flatMap((id) => [`get ${id}`, `send ${id}`]),
    );
    expect(seen).toEqual({ proxy: ['rule'], map: ['proxy', 'rule'] });
  });

  test.each<[string, (toy: ReturnType<typeof chains>) => unknown]>([
    ['is in use', ({ world }) => world.owners.add('other')],
    ['is protected', ({ change }) => change('other', { marks: { 'flotsam-keep': '' } })],
    ['needs review', ({ change }) => change('other', { holdsData: true })],
    ['is too new', ({ change, world }) => change('other', { createdAt: world.now })],
    ['has no unique id', ({ change }) => change('other', { uid: undefined })],
  ])('a part that two hold stays while one %s', async (_, spoil) => {
    const toy = threeDeep();
    toy.add('other');
    toy.change('proxy', { heldBy: ['rule', 'other'] });
    spoil(toy);
    const scanned = await toy.look();
    expect(ids(scanned.plan)).toEqual(['rule']);
    await scanned.apply();
    expect(toy.world.sent).toEqual(['rule']);
  });

  test('a held part with an objection of its own is not planned, nor what it holds', async () => {
    const { world, look } = threeDeep();
    world.owners.add('proxy');
    expect(ids((await look()).plan)).toEqual(['rule']);
  });

  test('things that hold each other are never planned', async () => {
    const { add, look } = chains({ sharesHoldersVerdict: true });
    add('a', { heldBy: ['b'], isOwn: true });
    add('b', { heldBy: ['a'], isOwn: true });
    const { verdicts, plan } = await look();
    expect([verdicts, plan.items]).toEqual([{ a: 'blocked', b: 'blocked' }, []]);
  });

  test('a plan that has an item wait for a later one is refused', async () => {
    const { plan } = await threeDeep().look();
    expect(contradictionIn(plan)).toBeUndefined();
    expect(contradictionIn({ ...plan, items: plan.items.toReversed() })).toContain('does not come before it');
  });

  test('an unattended sweep drops a released kind together with the later kind that holds it', async () => {
    const { plan } = await threeDeep().look();
    const items = plan.items.map((item) => (item.id === 'rule' ? item : { ...item, kind: 'gce-neg' }));
    const left = withoutLaterKinds({ ...plan, items }, []).plan;
    expect([left.items, left.skipped.map(({ verdict }) => verdict)]).toEqual([[], ['orphan', 'blocked', 'blocked']]);
    expect(ids(withoutLaterKinds({ ...plan, items }, ['thing']).plan)).toEqual(['rule', 'proxy', 'map']);
  });

  test('chains are drawn as trees, in their order', async () => {
    const { add, look } = threeDeep();
    add('second');
    add('shared', { heldBy: ['map', 'second'] });
    add('address', { heldBy: ['rule'] });
    add('under', { heldBy: ['address'] });
    const rows = planTrees((await look()).plan.items).flat();
    expect(rows.map(({ item, branches }) => guideOf(branches) + item.id)).toEqual([
      'rule',
      '├─ address',
      '│  └─ under',
      '└─ proxy',
      '   └─ map',
      'second',
      '└─ shared',
    ]);
  });
});

describe('parts that share their holders’ verdict', () => {
  test.each<[string, Partial<Part>, string, string]>([
    ['an orphan', {}, 'orphan', 'orphan'],
    ['up for review', { holdsData: true }, 'review', 'review'],
    ['protected', { marks: { 'flotsam-keep': '' } }, 'protected', 'blocked'],
  ])('under a head that is %s', async (_, head, ofHead, ofParts) => {
    const { change, look } = threeDeep({ sharesHoldersVerdict: true });
    change('rule', head);
    expect((await look()).verdicts).toEqual({ rule: ofHead, proxy: ofParts, map: ofParts });
  });

  test('such an orphan cannot be deleted past its holder, by name or by an edited plan', async () => {
    const { world, look } = threeDeep({ sharesHoldersVerdict: true });
    const scanned = await look();
    expect(pick(scanned, 'proxy')).toMatchObject({
      items: [],
      skipped: [{ refused: true, reason: 'It goes only after thing rule, which this plan does not delete.' }],
    });
    const items = scanned.plan.items.slice(1, 2).map((item) => ({ ...item, after: undefined }));
    expect((await scanned.apply({}, { ...scanned.plan, items })).results).toMatchObject([{ verdict: 'blocked' }]);
    expect(world.sent).toEqual([]);
  });
});

describe('running', () => {
  test('a dry run assumes that predecessors went, and only those that would', async () => {
    const { world, look } = threeDeep();
    const scanned = await look();
    expect(Object.values(outcomes(await scanned.dryRun()))).toEqual(['would-delete', 'would-delete', 'would-delete']);
    world.owners.add('proxy');
    expect(Object.values(outcomes(await scanned.dryRun()))).toEqual(['would-delete', 'skipped', 'skipped']);
    expect(world.sent).toEqual([]);
  });

  test('a sweep assumes nothing: a holder that is still there after its "done" keeps the rest', async () => {
    const { world, look } = threeDeep();
    world.answer = () => ({ status: 'done' });
    expect(outcomes(await (await look()).apply())).toEqual({ rule: 'deleted', proxy: 'deferred', map: 'skipped' });
    expect(world.sent).toEqual(['rule']);
  });

  test.each([
    { status: 'failed', reason: 'No.', fix: 'Ask.' },
    { status: 'kept', reason: 'In use.' },
    { status: 'deferred', reason: 'Slow.', afterMs: HOUR },
  ] as const)('a holder whose delete is $status keeps its chain, and no other', async (answer) => {
    const { world, look, add } = threeDeep();
    add('z');
    world.answer = (id) => (id === 'rule' ? answer : undefined);
    const { results } = await (await look()).apply();
    expect(results.slice(1)).toMatchObject([
      { outcome: 'skipped', reason: 'It goes only after thing rule, which stays.' },
      { outcome: 'skipped', reason: 'It goes only after thing proxy, which stays.' },
      { id: 'z', outcome: 'deleted' },
    ]);
    expect(world.sent).toEqual(['rule', 'z']);
  });

  test.each<[string, (toy: ReturnType<typeof chains>) => unknown]>([
    ['gains an owner', ({ world }) => world.owners.add('proxy')],
    ['gains a holder', ({ add, change }) => [add('new'), change('proxy', { heldBy: ['rule', 'new'] })]],
    ['is created again', ({ change }) => change('proxy', { uid: 'another' })],
    ['is protected', ({ world }) => world.protect.push({ name: 'proxy' })],
  ])('a part that %s while its holder goes is spared', async (_, spoil) => {
    const toy = threeDeep();
    toy.world.on = (event) => void (event === 'send rule' && spoil(toy));
    expect(outcomes(await (await toy.look()).apply())).toEqual({ rule: 'deleted', proxy: 'skipped', map: 'skipped' });
  });

  test('a holder that went by itself releases its chain', async () => {
    const { world, look } = threeDeep();
    const scanned = await look();
    world.things.delete('rule');
    expect(outcomes(await scanned.apply())).toEqual({ rule: 'already-gone', proxy: 'deleted', map: 'deleted' });
  });

  test.each([
    ['staleUntil', 10_000, 'deleted'],
    ['staleUntil', HOUR, 'deferred'],
    ['busyUntil', 3 * MINUTE, 'deleted'],
    ['busyUntil', HOUR, 'deferred'],
  ])('the wake of a holder (%s, %d ms) is waited for within bounds: %s', async (field, ms, outcome) => {
    const { world, look, change } = threeDeep();
    const startedAt = world.now;
    world.on = (event) => void (event === 'send rule' && change('proxy', { [field]: world.now + ms }));
    expect(outcomes(await (await look()).apply()).proxy).toBe(outcome);
    expect(world.now - startedAt).toBeLessThan(10 * MINUTE);
  });

  test.each(['rule', 'proxy'])('a sweep that is stopped after %s is finished by the next', async (last) => {
    const { world, look } = threeDeep();
    const stop = new AbortController();
    world.on = (event) => void (event === `send ${last}` && stop.abort());
    const { results } = await (await look()).apply({ signal: stop.signal });
    expect(results).toHaveLength(3);
    expect(results.at(-1)).toMatchObject({ outcome: 'skipped', reason: 'Stopped before anything was sent for it.' });
    await (await look()).apply();
    expect(world.sent).toEqual(['rule', 'proxy', 'map']);
  });

  test('in any graph, with any failures, nothing is sent while a holder is there, and all else goes', async () => {
    const node = fc.record({
      holders: fc.uniqueArray(fc.nat(7), { maxLength: 3 }),
      fails: fc.nat(5),
      isUsed: fc.nat(5),
    });
    await fc.assert(
      fc.asyncProperty(
        fc.array(node, { minLength: 8, maxLength: 8 }),
        fc.boolean(),
        async (nodes, sharesHoldersVerdict) => {
          const { world, add, look } = chains({ sharesHoldersVerdict });
          for (const [index, { holders, isUsed }] of nodes.entries()) {
            add(String(index), { heldBy: holders.map(String), isOwn: true });
            if (isUsed === 0) world.owners.add(String(index));
          }
          const early: string[] = [];
          const isHeld = (id: string) => nodes[Number(id)]!.holders.some((each) => world.things.has(String(each)));
          world.answer = (id) => {
            if (isHeld(id) || world.owners.has(id)) early.push(id);
            return nodes[Number(id)]!.fails === 0 ? { status: 'failed', reason: 'No.', fix: 'Ask.' } : undefined;
          };
          const { results } = await (await look()).apply();
          expect(early).toEqual([]);
          expect(new Set(results.map(({ id }) => id)).size).toBe(results.length);
          const free = [...world.things.keys()].filter((id) => !isHeld(id) && !world.owners.has(id));
          expect(free.filter((id) => nodes[Number(id)]!.fails !== 0)).toEqual([]);
        },
      ),
      { seed: 16, numRuns: 200 },
    );
  });
});

describe('confirming', () => {
  function balancer(changes?: Partial<Kind<Thing>>) {
    const toy = chains(changes);
    toy.add('lb', { holdsData: true });
    toy.add('group', { heldBy: ['lb'], isOwn: true, createdAt: undefined });
    toy.add('named', { heldBy: ['lb'], isOwn: true, holdsData: true });
    toy.add('shared', { heldBy: ['lb'] });
    return toy;
  }

  test('its name takes its own parts on a first scan, and no others', async () => {
    const { world, look } = balancer();
    const scanned = await look();
    const plan = pick(scanned, 'lb');
    expect(scanned.plan.items).toEqual([]);
    expect(plan.skipped).toEqual([expect.not.objectContaining({ refused: true })]);
    await scanned.apply({ approval: { confirmedNames: ['group', 'named'] } }, plan);
    expect(world.sent).toEqual([]);
    await scanned.apply({ approval: { confirmedNames: ['lb'] } }, plan);
    expect(world.sent).toEqual(['lb', 'group', 'named']);
  });

  test('without its holder, an undated part waits for a second scan, and is told when', async () => {
    const { world, look } = balancer();
    await look();
    world.things.delete('lb');
    world.now += MINUTE;
    expect((await look()).report.resources.find(({ id }) => id === 'group')).toMatchObject({
      verdict: 'in-flight',
      reason: 'First seen 60 s ago, too new to judge: it has no creation time, so scan again in 4 min.',
    });
  });

  test('a part that needs review is not taken by a holder for which no name is typed', async () => {
    const { change, look } = balancer();
    change('lb', { holdsData: false });
    expect(ids(pick(await look(), 'lb'))).toEqual(['lb', 'group']);
  });

  test('a plan cannot make a part its holder’s own, to skip its name or its grace, or to borrow its proof', async () => {
    const { world, look, add, seen } = balancer();
    add('stranger', { holdsData: true });
    add('undated', { createdAt: undefined });
    const scanned = await look();
    const plan = shrinkPlan(pick(scanned, 'lb'), ({ id }) => id === 'lb');
    const forged = ['stranger', 'undated'].map((id) => ({
      ...plan.items[0]!,
      ...{ id, name: id, uid: `uid-${id}`, after: ['lb'], isHoldersOwn: true },
      verdict: id === 'stranger' ? ('review' as const) : ('orphan' as const),
    }));
    await scanned.apply({ approval: { confirmedNames: ['lb'] } }, { ...plan, items: [...plan.items, ...forged] });
    expect(world.sent).toEqual(['lb']);
    expect(seen).toEqual({ undated: [] });
  });

  test.each([
    ['old', 'old', false, ['lb', 'group', 'named', 'shared']],
    ['old', 'Old', false, []],
    ['old', 'old', true, []],
    [undefined, 'old', false, []],
  ])('retired %s, confirmed as %s, holding data %s', async (retiredCluster, confirmedCluster, holdsData, sent) => {
    const { world, look, target } = balancer({ holdsData });
    target.retiredCluster = retiredCluster;
    const scanned = await look();
    await scanned.apply({ approval: { confirmedCluster } }, planTeardown(scanned.report, scanned.report.resources));
    expect(world.sent).toEqual(sent);
  });

  test('a teardown can wait out a grace', async () => {
    const { world, look, target, add } = chains();
    target.retiredCluster = 'old';
    add('new', { createdAt: world.now });
    const { report, apply } = await look();
    expect(planTeardown(report, report.resources).items).toEqual([]);
    const plan = planTeardown(report, report.resources, { wait: true });
    const approval = { confirmedCluster: 'old' };
    expect(outcomes(await apply({ approval }, plan))).toEqual({ new: 'deferred' });
    expect(outcomes(await apply({ approval, wait: true }, plan))).toEqual({ new: 'deleted' });
  });
});
