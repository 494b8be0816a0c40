import * as z from 'zod';
import { VERDICTS } from '../engine/model/verdict.ts';

// The shapes that the panel's messages share.

export const text = z.string();
export const maybeText = text.optional();
export const count = z.number();

export const verdict = z.enum(VERDICTS);
export const ref = z.object({ kind: text, id: text, name: text });
export const hold = z.object({ subnet: text, addresses: count });
export const cost = z.object({ sku: text, monthlyUsd: count.nullable(), source: maybeText });
export const check = z.object({
  check: text,
  found: text,
  source: text,
  verdict: verdict.optional(),
  location: z.object({ file: text, line: count }).optional(),
});

export const target = z.object({
  mode: z.enum(['live', 'demo', 'files']),
  cluster: z.object({ name: text, server: text, uid: maybeText }).optional(),
  cloud: z.object({ side: text, account: text, group: maybeText }).optional(),
  retiredCluster: maybeText,
});
