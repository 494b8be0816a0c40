import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { decodeText } from '../engine/decode.ts';
import { UserError } from '../engine/errors.ts';
import { describeMalformed } from '../engine/parse.ts';
import type { Plan } from '../engine/plan.ts';
import { fileProblem } from './file-errors.ts';
import { replaceFile } from './replace-file.ts';
import { refSchema, resultSchema, targetSchema } from './stored-shapes.ts';

const planSchema: z.ZodType<Plan> = z.object({
  version: z.literal(1, 'this release reads only version 1'),
  createdAt: z.string(),
  target: targetSchema,
  items: z.array(
    refSchema.extend({
      uid: z.string().min(1),
      revision: z.string().optional(),
      verdict: z.enum(['orphan', 'review', 'in-flight']),
      reason: z.string(),
      notBefore: z.string().optional(),
      takes: z.array(refSchema),
      holds: z.array(z.object({ subnet: z.string(), addresses: z.number() })),
      notes: z.array(z.string()),
      cost: z.object({ sku: z.string(), monthlyUsd: z.number().nullable(), source: z.string().optional() }).optional(),
    }),
  ),
  skipped: z.array(resultSchema),
});

export async function readPlan(path: string): Promise<Plan> {
  const fail = (cause: string): UserError =>
    new UserError(
      'input',
      `Cannot use the plan ${path}: ${cause}.`,
      'Make a new one: flotsam sweep --dry-run --save FILE',
    );
  const bytes = await readFile(path).catch((error: unknown) => {
    throw fail(fileProblem(error));
  });
  try {
    return planSchema.parse(JSON.parse(decodeText(bytes)));
  } catch (error) {
    throw fail(
      error instanceof SyntaxError
        ? 'it is not JSON, or it is cut short'
        : `it is not a plan (${describeMalformed(error)})`,
    );
  }
}

export async function writePlan(path: string, plan: Plan): Promise<void> {
  await replaceFile(path, `${JSON.stringify(plan, null, 2)}\n`).catch((error: unknown) => {
    throw new UserError('input', `Cannot save the plan to ${path}: ${fileProblem(error)}.`, 'Choose another path.');
  });
}
