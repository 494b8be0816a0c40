// A minimal kind and side on a hand-driven clock, for the engine's own guarantees.
import { UserError } from '../../src/common/errors.ts';
import { DAY } from '../../src/common/time.ts';
import { ask } from '../../src/engine/model/facts.ts';
import { GRACE, type Kind } from '../../src/engine/model/kind.ts';
import { protectionOf, type PolicyEntry } from '../../src/engine/model/policy.ts';
import { READ_STAGE, type Source } from '../../src/engine/model/source.ts';
import type { Target } from '../../src/engine/model/target.ts';
import { clear, objection } from '../../src/engine/model/verdict.ts';
import { reportScan } from '../../src/engine/scan/report.ts';
import { scan } from '../../src/engine/scan/scan.ts';
import { apply } from '../../src/engine/sweep/apply.ts';
import { dryRun } from '../../src/engine/sweep/dry-run.ts';
import type { Gateway, WriteResult } from '../../src/engine/sweep/gateway.ts';
import type { JournalEntry } from '../../src/engine/sweep/journal.ts';
import { planSweep, planTargeted } from '../../src/engine/sweep/plan.ts';

export interface Thing {
  id: string;
  uid?: string;
  createdAt?: number;
  marks?: Record<string, string>;
  holdsData?: boolean;
  takes?: Thing[];
}

const source = (name: string, stage: Source['stage']): Source<Thing> => ({
  name,
  side: 'toy',
  stage,
  parse: (raw) => raw as Thing,
  recognises: () => false,
});
export const things = source('things', READ_STAGE.cloudPart);
const owners = source('owners', READ_STAGE.clusterOwner);
const describe = (thing: Thing) => ({ ...thing, kind: 'thing', name: thing.id, marks: thing.marks ?? {} });

export function toyWorld(kindChanges: Partial<Kind<Thing>> = {}) {
  const kind: Kind<Thing> = {
    name: 'thing',
    singular: 'thing',
    plural: 'things',
    side: 'toy',
    grace: GRACE.network,
    candidates: things,
    witnesses: [{ source: owners }],
    describe,
    judge: (thing, { facts }) => ({
      reason: 'Nothing owns it.',
      takes: thing.takes?.map(describe),
      checks: [
        ask('Owner', facts.byId(owners, thing.id), {
          found: () => objection('in-use', 'It has an owner.'),
          missing: () => (thing.holdsData ? objection('review', 'It holds data.') : clear('No owner.')),
        }),
      ],
    }),
    nextWrite: (thing) => ({ side: 'toy', summary: `Delete ${thing.id}`, request: thing.id, last: true }),
    ...kindChanges,
  };

  const world = {
    now: 100 * DAY,
    serverTime: undefined as number | undefined,
    things: new Map<string, Thing>(),
    owners: new Set<string>(),
    ownersForbidden: false,
    clusterUid: 'cluster-a',
    protect: [] as PolicyEntry[],
    policyBroken: false,
    grace: undefined as { ms: number; namedKinds: string[] } | undefined,
    /** Every read, journal entry and write, in order. */
    log: [] as string[],
    journal: [] as JournalEntry[],
    sent: [] as string[],
    /** Called with each line of the log. */
    on: undefined as ((event: string) => void) | undefined,
    answer: undefined as ((id: string) => WriteResult | undefined | Promise<undefined>) | undefined,
    add(id: string, changes: Partial<Thing> = {}) {
      world.things.set(id, { id, uid: `uid-${id}`, createdAt: world.now - DAY, ...changes });
    },
  };
  const note = (event: string) => {
    world.log.push(event);
    world.on?.(event);
  };

  const list = (async (which: Source) => {
    note(`list ${which.name}`);
    if (which === things) return { status: 'ok', items: [...world.things.values()], serverTime: world.serverTime };
    if (world.ownersForbidden) return { status: 'forbidden', error: 'Forbidden.', fix: 'Ask.' };
    return { status: 'ok', items: [...world.owners].map((id) => ({ id })) };
  }) as Gateway['list'] & Gateway['listDirectly'];
  const gateway: Gateway = {
    list,
    listDirectly: list,
    get: (async (_: Source, id: string) => {
      note(`get ${id}`);
      const item = world.things.get(id);
      return item ? { status: 'found', item, raw: item } : { status: 'missing' };
    }) as Gateway['get'],
    prepare: async () => note('prepare'),
    async sendWrite({ item }) {
      world.sent.push(item.id);
      note(`send ${item.id}`);
      return (await world.answer?.(item.id)) ?? { status: world.things.delete(item.id) ? 'done' : 'gone' };
    },
  };

  // Time passes only when nothing else can happen.
  const clock = {
    now: () => world.now,
    async sleep(ms: number, signal?: AbortSignal) {
      await new Promise((resolve) => setImmediate(resolve));
      if (!signal?.aborted) world.now += ms;
    },
  };
  const target: Target = { mode: 'live', cluster: { name: 'a', server: 'https://a', uid: 'cluster-a' } };
  const firstSeen = new Map<string, number>();
  const loadSettings = async () => {
    if (world.policyBroken) throw new UserError('input', 'The policy is broken.', 'Fix it.');
    return {
      policy: { protections: world.protect.map((entry) => protectionOf(entry, 'policy:1')), prices: new Map() },
      grace: world.grace,
      firstSeenAt: (uid: string, now: number) => firstSeen.get(uid) ?? (firstSeen.set(uid, now), now),
    };
  };

  async function look() {
    const gateways = new Map([['toy', gateway]]);
    const settings = await loadSettings();
    const scanned = await scan({ target, kinds: [kind], gateways, clock, settings, deletedUids: new Set() });
    const report = reportScan(scanned, []);
    const context = {
      scan: scanned,
      gateways,
      clock,
      loadSettings,
      readClusterUid: async () => world.clusterUid,
      actor: { user: 'test', host: 'test', pid: 0, face: 'cli' },
      journal: {
        async append(entry: JournalEntry) {
          note(`journal ${entry.type}`);
          world.journal.push(entry);
        },
      },
    };
    return {
      report,
      verdicts: Object.fromEntries(report.resources.map(({ id, verdict }) => [id, verdict])),
      targeted: planTargeted(report, report.resources),
      plan: planSweep(report, report.resources),
      dryRun: () => dryRun(planSweep(report, report.resources), context, { approval: {} }),
      apply: (
        options: Partial<Parameters<typeof apply>[2]> = {},
        plan = planSweep(report, report.resources, options),
      ) => apply(plan, context, { approval: {}, ...options }),
    };
  }

  return { world, look, kind, target };
}
