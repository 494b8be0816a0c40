import * as z from 'zod';
import { OUTCOMES } from '../engine/sweep/result.ts';
import { VERDICTS } from '../engine/model/verdict.ts';

// The parts that plans and journals have in common.

const text = z.string().optional();

export const refSchema = z.object({ kind: z.string(), id: z.string().min(1), name: z.string(), uid: text });

export const targetSchema = z.object({
  mode: z.enum(['live', 'demo', 'files']),
  cluster: z.object({ name: z.string(), server: z.string(), uid: text }).optional(),
  cloud: z.object({ side: z.string(), account: z.string(), group: text, environment: text }).optional(),
  retiredCluster: text,
});

export const resultSchema = refSchema.extend({
  outcome: z.enum(OUTCOMES),
  reason: z.string(),
  fix: text,
  verdict: z.enum(VERDICTS).optional(),
  refused: z.boolean().optional(),
  retryAt: text,
  sent: z.boolean().optional(),
  partlyDone: z.boolean().optional(),
});
