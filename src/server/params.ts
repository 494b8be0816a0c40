import * as z from 'zod';
import { connectOptions } from '../common/connect-options.ts';
import { isJson } from '../common/json.ts';
import type { Target } from '../engine/model/target.ts';
import type { Method, Params } from '../protocol/messages.ts';
import { switches } from '../protocol/switches.ts';

const text = z.string();
const texts = z.array(text);
const flag = z.boolean();

const ofTarget = z.object({ targetId: text });
const ofPlan = ofTarget.extend({ planId: text, only: texts.optional() });

const connectParams = z.object({
  options: connectOptions,
  endpoints: z.object({ azure: text, gcp: text }).partial().optional(),
  editorSignIn: flag.optional(),
});

const planSubject = z.discriminatedUnion('type', [
  z.object({ type: z.literal('sweep'), ids: texts.optional() }),
  z.object({ type: z.literal('delete'), ids: texts }),
  z.object({
    type: z.literal('repair'),
    object: z.object({ kind: text, name: text, namespace: text.optional(), id: text.optional() }),
  }),
  z.object({ type: z.literal('teardown') }),
  z.object({ type: z.literal('file'), path: text }),
]);

const approval = z
  .object({ confirmedNames: texts, confirmedCluster: text, maxMachines: z.int().nonnegative(), snapshotFirst: flag })
  .partial();

/** What each request's params must look like. */
export const PARAMS: { [M in Method]: z.ZodType<Params<M>> } = {
  'flotsam/contexts': z.object({ kubeconfig: text.optional() }),
  'flotsam/connect': connectParams,
  'flotsam/disconnect': ofTarget,
  'flotsam/scan': ofTarget.extend({ wide: flag.optional(), background: flag.optional() }),
  'flotsam/livePrices': ofTarget,
  'flotsam/subnets': ofTarget,
  'flotsam/watch': ofTarget.extend({ wide: flag.optional(), isResumed: flag.optional() }),
  'flotsam/watchChange': ofTarget,
  'flotsam/refreshWatch': ofTarget.extend({ background: flag.optional() }),
  'flotsam/stopWatching': ofTarget,
  'flotsam/playIncident': ofTarget,
  'flotsam/plan': ofTarget.extend({ of: planSubject }),
  'flotsam/savePlan': ofPlan.extend({ path: text }),
  'flotsam/dryRun': ofPlan,
  'flotsam/confirmation': ofPlan,
  'flotsam/apply': ofPlan.extend({ approval, wait: flag.optional() }),
  'flotsam/protect': ofTarget.extend({ ids: texts }),
  'flotsam/unprotect': ofTarget.extend({ ids: texts }),
  'flotsam/policyFiles': ofTarget.partial(),
  'flotsam/policyUsers': z.object({ path: text }),
  'flotsam/diagnose': ofTarget.extend({
    subject: text.optional(),
    logs: texts.optional(),
    auditLogs: texts.optional(),
  }),
  'flotsam/races': z.object({ switches }),
  'flotsam/history': z.object({ limit: z.int().positive().optional(), of: z.custom<Target>(isJson).optional() }),
  'flotsam/saveSnapshot': ofTarget.extend({ path: text, wide: flag.optional() }),
  'flotsam/doctor': ofTarget,
  'flotsam/doctorUnconnected': connectParams,
  'flotsam/fetch': ofTarget.extend({ source: text, id: text }),
  'flotsam/documentContent': z.object({ uri: text }),
};
