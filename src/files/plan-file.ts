import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import * as z from 'zod';
import { decodeText } from '../common/decode.ts';
import { UserError } from '../common/errors.ts';
import { describeMalformed } from '../common/malformed.ts';
import { nextStep, withOptions } from '../common/next-step.ts';
import { contradictionIn } from '../engine/sweep/plan-checks.ts';
import { withDigest } from '../engine/sweep/plan-digest.ts';
import type { Plan } from '../engine/sweep/plan.ts';
import { fileProblem } from './file-errors.ts';
import { replaceFile } from './replace-file.ts';
import { refSchema, resultSchema, targetSchema } from './stored-shapes.ts';

/** Some 100,000 items. */
const MAX_MEGABYTES = 64;
const MAX_BYTES = MAX_MEGABYTES * 2 ** 20;
const TOO_LARGE = `it is over the limit of ${MAX_MEGABYTES} MiB`;

const { cluster, cloud } = targetSchema.shape;

// Strict throughout: whoever adds `"skip": true` to an item believes that it will be spared.
const planSchema = z.strictObject({
  version: z.literal(1, 'this release reads only version 1'),
  // The file's own word for it is dropped.
  digest: z.string().optional(),
  // What the panel showed, in a dry run that it exported.
  view: z.unknown().optional(),
  createdAt: z.string(),
  target: targetSchema
    .extend({ cluster: cluster.unwrap().strict().optional(), cloud: cloud.unwrap().strict().optional() })
    .strict(),
  items: z.array(
    refSchema.strict().extend({
      uid: z.string().min(1),
      revision: z.string().optional(),
      verdict: z.enum(['orphan', 'review', 'in-flight']),
      reason: z.string(),
      notBefore: z.string().optional(),
      after: z.array(z.string()).optional(),
      isHoldersOwn: z.boolean().optional(),
      takes: z.array(refSchema.strict()),
      holds: z.array(z.strictObject({ subnet: z.string(), addresses: z.number() })),
      notes: z.array(z.string()),
      cost: z
        .strictObject({ sku: z.string(), monthlyUsd: z.number().nullable(), source: z.string().optional() })
        .optional(),
    }),
  ),
  skipped: z.array(resultSchema.strict()),
});

export async function readPlan(path: string): Promise<Plan> {
  const fail = (cause: string): UserError =>
    new UserError(
      'input',
      `Cannot use the plan ${path}: ${cause}.`,
      nextStep('Make a new one.', { type: 'save-plan' }),
    );
  // One byte past the limit is read, since a pipe has no size to ask for.
  const bytes = await buffer(createReadStream(path, { end: MAX_BYTES })).catch((error: unknown) => {
    throw fail(fileProblem(error));
  });
  if (bytes.length > MAX_BYTES) throw fail(TOO_LARGE);
  let plan: Plan;
  try {
    const { version, createdAt, target, items, skipped } = planSchema.parse(JSON.parse(decodeText(bytes)));
    plan = { version, createdAt, target, items, skipped };
  } catch (error) {
    throw fail(
      error instanceof SyntaxError
        ? 'it is not JSON, or it is cut short'
        : `it is not a plan (${describeMalformed(error)})`,
    );
  }
  const contradiction = contradictionIn(plan);
  if (contradiction) throw fail(contradiction);
  return plan;
}

export async function writePlan(path: string, plan: Plan): Promise<void> {
  const text = `${JSON.stringify(withDigest(plan), null, 2)}\n`;
  if (Buffer.byteLength(text) > MAX_BYTES) {
    throw new UserError(
      'input',
      `Cannot save the plan to ${path}: ${TOO_LARGE}.`,
      withOptions('Narrow it.', 'kind', 'subnet'),
    );
  }
  await replaceFile(path, text).catch((error: unknown) => {
    throw new UserError('input', `Cannot save the plan to ${path}: ${fileProblem(error)}.`, 'Choose another path.');
  });
}
