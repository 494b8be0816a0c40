import * as z from 'zod';
import { OUTCOMES } from '../engine/result.ts';
import { VERDICTS } from '../engine/verdict.ts';

// What the panel's page is told. Each shape is the part of a report that the page draws.

const text = z.string();
const maybeText = text.optional();
const count = z.number();

export const verdict = z.enum(VERDICTS);
const outcome = z.enum(OUTCOMES);
const confidence = z.enum(['proven', 'likely', 'possible']);
const ref = z.object({ kind: text, id: text, name: text });
const hold = z.object({ subnet: text, addresses: count });
const cost = z.object({ sku: text, monthlyUsd: count.nullable(), source: maybeText });
const verdictCounts = z.record(verdict, count);

const source = z.object({
  name: text,
  side: text,
  status: z.enum(['ok', 'absent', 'partial', 'forbidden', 'failed']),
  count,
  error: maybeText,
  fix: maybeText,
});

const check = z.object({
  check: text,
  found: text,
  source: text,
  verdict: verdict.optional(),
  location: z.object({ file: text, line: count }).optional(),
});

const holdings = z.object({
  subnets: z.array(hold.extend({ resources: count })),
  cost: z.object({ monthlyUsd: count, priced: count, unpriced: count, sources: z.array(text) }),
});

const target = z.object({
  mode: z.enum(['live', 'demo', 'files']),
  cluster: z.object({ name: text, server: text, uid: maybeText }).optional(),
  cloud: z.object({ side: text, account: text, group: maybeText }).optional(),
  retiredCluster: maybeText,
});

export const objectAddress = z.object({ source: text, id: text });

export const targetEntry = z.object({
  id: text,
  label: text,
  isConnected: z.boolean(),
  /** What it is busy with, such as `Scanning`. */
  activity: maybeText,
  error: maybeText,
});

export const scanHeader = z.object({
  scannedAt: text,
  target,
  cloud: z.object({ side: text, title: text, accountNoun: text, groupNoun: maybeText }).optional(),
  /** Who the user is, by side. */
  identities: z.record(text, text),
  kinds: z.array(z.object({ name: text, singular: text, plural: text, side: text, isMachine: z.boolean().optional() })),
  sources: z.array(source),
  notices: z.array(text),
  summary: z.object({
    verdicts: verdictCounts,
    kinds: z.array(z.object({ kind: text, verdicts: verdictCounts })),
    orphans: holdings,
    review: holdings,
  }),
});

/** A row of the table. Its evidence is sent only when it is selected. */
export const resourceRow = ref.extend({
  verdict,
  reason: text,
  namespace: maybeText,
  group: maybeText,
  createdAt: maybeText,
  holds: z.array(hold),
  cost: cost.optional(),
  /** The `id` of its likely cause. */
  cause: maybeText,
});

export const resourceDetail = z.object({
  id: text,
  source: text,
  evidence: z.array(check),
  marks: z.array(z.tuple([text, text])),
  ripensAt: maybeText,
  takes: z.array(ref),
  partOf: ref.optional(),
  chain: z.array(
    z.object({
      type: text,
      name: text,
      state: z.enum(['present', 'missing', 'unknown', 'named']),
      object: objectAddress.optional(),
    }),
  ),
  notes: z.array(text),
  hasPortal: z.boolean(),
});

export const itemState = z.object({
  id: text,
  status: z.enum([...outcome.options, 'queued', 're-checking', 'writing', 'waiting']),
  reason: maybeText,
  fix: maybeText,
  until: maybeText,
  /** It can still be sent: the dry run cleared it, or a sweep left it undone. */
  isOpen: z.boolean(),
});

export const planHeader = z.object({
  id: text,
  title: text,
  createdAt: text,
  isRepair: z.boolean(),
  phase: z.enum(['rehearsing', 'ready', 'confirming', 'applying', 'stopping', 'stopped', 'finished']),
  estimateMs: count.optional(),
  /** Such as a permission that the deletes need and the user lacks. */
  warnings: z.array(text),
  error: maybeText,
});

export const planRow = ref.extend({
  /** Its place in the order of deletion, from 1. Left out for what the plan does not touch. */
  order: count.optional(),
  verdict: verdict.optional(),
  takes: z.array(ref),
  holds: z.array(hold),
  notes: z.array(text),
  cost: cost.optional(),
  isTicked: z.boolean(),
  state: itemState,
});

export const switches = z.object({
  singleWorker: z.boolean(),
  registeredBeforeInitialized: z.boolean(),
  deleteOnlyRegisteredNodes: z.boolean(),
  kubeletLeaseFix: z.boolean(),
  lostStatusWrite: z.boolean(),
});

export const diagnosisHeader = z.object({
  sources: z.array(source),
  versions: z.object({
    karpenter: z.object({ version: text, foundIn: text }).optional(),
    kubelets: z.array(text),
    fixes: switches.partial(),
  }),
  logs: z.array(z.object({ name: text, lines: count, unreadableLines: count, error: maybeText })),
});

export const causeRow = z.object({
  id: text,
  code: text,
  confidence,
  summary: text,
  explanation: text,
  remedy: text,
  resources: count,
});

export const findingRow = z.object({
  id: text,
  code: text,
  severity: z.enum(['error', 'warning', 'info']),
  confidence,
  object: z.object({ kind: text, name: text, namespace: maybeText, source: maybeText, id: maybeText }),
  summary: text,
  cause: text,
  remedy: text,
  evidence: z.array(check),
  healsAt: maybeText,
  repair: maybeText,
  timeline: maybeText,
});

export const timeline = z.object({
  claim: text,
  resourceIds: z.array(text),
  events: z.array(
    z.object({ at: text, lane: z.enum(['claim', 'instance', 'nic', 'node', 'lease']), label: text, source: text }),
  ),
  raceWindow: z.object({ from: text, to: text, label: text }).optional(),
});

export const exploration = z.object({
  switches,
  switchInfo: z.array(z.object({ name: switches.keyof(), title: text, description: text })),
  states: count,
  leaks: z.array(
    z.object({
      code: text,
      title: text,
      trace: z.array(
        z.object({
          actor: text,
          action: text,
          after: z.object({ claim: text, instance: text, node: text, lease: text }),
        }),
      ),
    }),
  ),
});

const pastOutcome = z.enum([...outcome.options, 'unconfirmed', 'not-reached']);

export const sweepRow = z.object({
  id: text,
  startedAt: text,
  status: z.enum(['finished', 'stopped', 'running', 'interrupted']),
  actor: z.object({ user: text, host: text, face: text, identities: z.record(text, text).optional() }),
  target,
  outcomes: z.array(z.tuple([pastOutcome, count])),
  damagedLines: count,
});

export const pastRow = ref.extend({ outcome: pastOutcome, reason: text, fix: maybeText, at: maybeText });

export const pastDetail = z.object({
  sweepId: text,
  id: text,
  evidence: z.array(check),
  /** As indented JSON. */
  lastState: maybeText,
});

export type TargetEntry = z.infer<typeof targetEntry>;
export type ScanHeader = z.infer<typeof scanHeader>;
export type Evidence = z.infer<typeof check>;
export type ResourceRow = z.infer<typeof resourceRow>;
export type ResourceDetail = z.infer<typeof resourceDetail>;
export type ItemState = z.infer<typeof itemState>;
export type PlanHeader = z.infer<typeof planHeader>;
export type PlanRow = z.infer<typeof planRow>;
export type DiagnosisHeader = z.infer<typeof diagnosisHeader>;
export type CauseRow = z.infer<typeof causeRow>;
export type FindingRow = z.infer<typeof findingRow>;
export type TimelineData = z.infer<typeof timeline>;
export type ExplorationData = z.infer<typeof exploration>;
export type SweepRow = z.infer<typeof sweepRow>;
export type PastRow = z.infer<typeof pastRow>;
export type PastDetail = z.infer<typeof pastDetail>;
