import * as z from 'zod';
import { OUTCOMES } from '../engine/sweep/result.ts';
import { check, cost, count, hold, maybeText, ref, target, text, verdict } from './panel-parts.ts';

// What the panel's page is told of plans and of past sweeps.

const outcome = z.enum(OUTCOMES);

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
  digest: text,
  /** How many machines can end without their number being typed. */
  unspentAllowance: count,
  /** Set when it holds nothing. */
  whyEmpty: maybeText,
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

const pastOutcome = z.enum([...outcome.options, 'unconfirmed', 'not-reached']);

export const sweepRow = z.object({
  id: text,
  startedAt: text,
  status: z.enum(['finished', 'stopped', 'running', 'interrupted']),
  actor: z.object({ user: text, host: text, face: text, identities: z.record(text, text).optional() }),
  target,
  digest: maybeText,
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

export type ItemState = z.infer<typeof itemState>;
export type PlanHeader = z.infer<typeof planHeader>;
export type PlanRow = z.infer<typeof planRow>;
export type SweepRow = z.infer<typeof sweepRow>;
export type PastRow = z.infer<typeof pastRow>;
export type PastDetail = z.infer<typeof pastDetail>;
