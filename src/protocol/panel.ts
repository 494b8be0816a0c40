import * as z from 'zod';
import { isJson } from '../common/json.ts';
import type { ResourceReport } from '../engine/scan/report.ts';
import type { Exploration, Timeline } from '../lifecycle/diagnosis.ts';
import type { SubnetsReport } from '../report/subnet-documents.ts';
import { BUTTON_COMMANDS, type ActionButton } from './buttons.ts';
import type {
  CauseRow,
  DiagnosisHeader,
  FindingRow,
  HistoryHeader,
  PastDetail,
  PastRow,
  ResourceRow,
  ScanHeader,
  SweepRow,
  TargetEntry,
} from './panel-data.ts';
import type { ItemState, PlanHeader, PlanRow } from './panel-plan.ts';
import { switches } from './switches.ts';

// The messages between the panel's page and its host. Each side parses what it receives.

export const view = z.enum(['overview', 'resources', 'plan', 'lifecycle', 'races', 'history']);

const id = z.string().min(1);
const ids = z.array(id);

/** Where the page should go, and what it should select there. `findingId` may also be a cause's id or a timeline's claim. */
const destination = z.object({
  view,
  resourceId: id.optional(),
  findingId: id.optional(),
  /** The filters to show that resource under. */
  among: z.object({ cause: id, kind: id, verdict: id }).partial().optional(),
});

/** The small values that the page holds. Null takes one away. */
export interface Values {
  targets: TargetEntry[];
  scan: ScanHeader | null;
  subnets: SubnetsReport | null;
  resource: ResourceReport | null;
  plan: PlanHeader | null;
  diagnosis: DiagnosisHeader | null;
  exploration: Exploration | null;
  history: HistoryHeader | null;
  /** The sweep that `pastRows` belong to. */
  sweepId: string | null;
  pastItem: PastDetail | null;
}

/** The lists that can be long, and so arrive in chunks. */
export interface Lists {
  resources: ResourceRow[];
  planRows: PlanRow[];
  causes: CauseRow[];
  findings: FindingRow[];
  timelines: Timeline[];
  sweeps: SweepRow[];
  pastRows: PastRow[];
}

const LIST_NAMES = [
  'resources',
  'planRows',
  'causes',
  'findings',
  'timelines',
  'sweeps',
  'pastRows',
] as const satisfies (keyof Lists)[];

// The host is built with the page, so the compiler checks what it sends. Only the outline is checked again here.
const listOf = <Item>(): z.ZodType<Item[]> => z.custom<Item[]>(Array.isArray);
const values = z.custom<Partial<Values>>(
  (given) =>
    isJson(given) && Object.entries(given).every(([name, value]) => name === 'sweepId' || typeof value === 'object'),
);

export const hostMessage = z.discriminatedUnion('type', [
  /** The page forgets what it held. What follows is about this target. */
  z.object({ type: z.literal('target'), targetId: id.nullable(), targets: listOf<TargetEntry>() }),
  z.object({ type: z.literal('values'), values }),
  z.object({
    type: z.literal('chunk'),
    list: z.enum(LIST_NAMES),
    offset: z.int(),
    total: z.int(),
    items: listOf<unknown>(),
  }),
  /** A `ListPatch` of the list as it was last sent. */
  z.object({ type: z.literal('patch'), list: z.enum(LIST_NAMES), patch: listOf<unknown>() }),
  z.object({ type: z.literal('progress'), states: listOf<ItemState>() }),
  /** The answer to a tick. Rows that were on their way may have undone it on the page. */
  z.object({ type: z.literal('ticks'), ids: listOf<string>(), isTicked: z.boolean() }),
  z.object({ type: z.literal('navigate'), to: destination }),
]);

const text = z.string().optional();
const button = z.object({
  title: z.string(),
  command: z.enum(BUTTON_COMMANDS),
  subject: z
    .object({
      ids,
      object: z.object({ kind: z.string(), name: id }),
      among: z.object({ kind: text, namespace: text }),
      name: id,
      query: id,
    })
    .partial()
    .optional(),
}) satisfies z.ZodType<ActionButton>;

/** How the user has arranged a view, which only the page knows. */
const arrangement = z.object({
  /** The rows that the filters leave, in the order shown. Without them, every row. */
  ids: ids.optional(),
  /** In History, the rows of the sweep that is open. */
  openSweep: z.object({ id, ids }).optional(),
  /** These two are in words. */
  filter: text,
  order: text,
});

const generalRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal(['connect', 'openDemo']) }),
  z.object({ type: z.literal('reconnect') }),
  /** The user has gone to another view. */
  z.object({ type: z.literal('moved') }),
  z.object({ type: z.literal('selectTarget'), id }),
  z.object({ type: z.literal('explore'), switches: switches }),
  /** Of the shown target, unless `isAll` or there is none. */
  z.object({ type: z.literal('loadHistory'), isAll: z.boolean() }),
  z.object({ type: z.literal('loadSweep'), sweepId: id }),
  z.object({ type: z.literal('loadPastItem'), sweepId: id, id }),
  z.object({ type: z.literal('export'), view, arrangement }),
]);

const targetRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['scan', 'openPlan', 'diagnoseWithLogs', 'stop']) }),
  z.object({ type: z.literal('diagnose'), isAgain: z.boolean() }),
  /** Whether Lifecycle shows the watch's findings, or the user's own diagnosis. */
  z.object({ type: z.literal('showWatch'), isShown: z.boolean() }),
  z.object({ type: z.literal('inspect'), id }),
  z.object({ type: z.literal('press'), button }),
  z.object({ type: z.literal('openResource'), object: z.object({ source: z.string(), id: z.string() }) }),
  z.object({
    type: z.literal(['delete', 'protect', 'unprotect', 'reveal', 'copyId', 'openInPortal']),
    ids: ids.min(1),
  }),
  /** Without ids, of every orphan. */
  z.object({ type: z.literal('dryRun'), ids: ids.min(1).optional() }),
  z.object({ type: z.literal(['recheck', 'savePlan']), planId: id }),
  z.object({ type: z.literal('tick'), planId: id, ids, isTicked: z.boolean() }),
  /** Asks the host to ask the user. The ids can only narrow the plan that the host holds. */
  z.object({ type: z.literal('apply'), planId: id, ids: ids.min(1) }),
  z.object({ type: z.literal('repair'), findingId: id, isDryRun: z.boolean() }),
  /** `index` counts in the finding's evidence, or in its chain. */
  z.object({ type: z.literal(['openEvidence', 'copyCommand']), findingId: id, index: z.int().nonnegative() }),
]);

const request = z.discriminatedUnion('type', [generalRequest, targetRequest]);

/** A request names the target that the page was showing, so that a late click cannot reach another. */
export const pageMessage = z.object({ targetId: id.nullable(), request });

export type View = z.infer<typeof view>;
export type Destination = z.infer<typeof destination>;
export type Arrangement = z.infer<typeof arrangement>;
export type HostMessage = z.infer<typeof hostMessage>;
export type PageRequest = z.infer<typeof request>;
export type PageMessage = z.infer<typeof pageMessage>;
export type TargetRequest = z.infer<typeof targetRequest>;
