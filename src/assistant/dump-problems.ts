import type { Finding } from '../engine/model/finding.ts';
import type { Json } from '../common/json.ts';
import type { Judgement } from '../engine/scan/judge.ts';
import { listBehind } from '../engine/model/source.ts';
import { isUnwanted } from '../engine/model/verdict.ts';
import type { Path } from '../files/dumps/section.ts';
import type { Work } from '../files/dumps/slices.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { NAME, wasApplied } from './dump-objects.ts';
import { valueAt, type Locator } from './locator.ts';
import { MAX_PROBLEMS, problemOfFinding, problemOfVerdict, spanNear, type DocumentProblem } from './problem.ts';

type Culprit = (object: Json) => Path[];

const deletion: Culprit = () => [['metadata', 'deletionTimestamp']];
const finalizers: Culprit = () => [['metadata', 'finalizers']];
const providerId: Culprit = () => [
  ['status', 'providerID'],
  ['spec', 'providerID'],
];
const condition =
  (type: string): Culprit =>
  (object) => {
    const conditions = valueAt(object, 'status', 'conditions');
    const index = Array.isArray(conditions) ? conditions.findIndex((each) => valueAt(each, 'type') === type) : -1;
    return [['status', 'conditions', index, 'type']];
  };

/** The field that shows each finding. Any other is shown on the object's name. */
const CULPRITS: Readonly<Record<string, Culprit | undefined>> = {
  'never-launched': condition('Launched'),
  'never-registered': condition('Registered'),
  'never-initialized': condition('Initialized'),
  'initialized-before-registered': condition('Initialized'),
  'drain-blocked': deletion,
  'deletion-overdue': deletion,
  'volume-wait': deletion,
  'write-refused': deletion,
  'claim-outlives-instance': deletion,
  'claim-not-ready': condition('Ready'),
  'node-not-ready': condition('Ready'),
  'cloud-delete-failing': deletion,
  'neg-finalizer-stuck': deletion,
  'namespace-terminating': deletion,
  'deletion-stuck': deletion,
  'reclaim-stuck': () => [['status', 'phase']],
  'foreign-finalizer': finalizers,
  'node-missing-finalizer': finalizers,
  'neg-missing-finalizer': finalizers,
  'claim-without-node': providerId,
  'node-without-claim': providerId,
  'duplicate-provider-id': providerId,
  'instance-gone': providerId,
  'vulnerable-version': () => [
    ['status', 'nodeInfo', 'kubeletVersion'],
    ['metadata', 'labels', 'app.kubernetes.io/version'],
  ],
  'neg-annotation-invalid': () => [['metadata', 'annotations', 'cloud.google.com/neg']],
};

export interface DumpResults {
  inventory: Inventory;
  findings: readonly Finding[];
  judgements: readonly Judgement[];
}

/** Places what the rules found in a dump. `known` are the problems that the manifest checks have placed more exactly. */
export function* dumpProblems(
  { inventory, findings, judgements }: DumpResults,
  known: readonly DocumentProblem[],
  locator: Locator,
): Work<DocumentProblem[]> {
  const problems: DocumentProblem[] = [];
  const sources = new Map(inventory.sources.map((source) => [source.name, source]));
  for (const finding of findings) {
    if (problems.length > MAX_PROBLEMS) break;
    const source = sources.get(finding.object.source ?? '');
    const entry = source && inventory.entry(source, finding.object.id ?? '');
    // It is about something that the dump lacks, such as Karpenter itself.
    if (!entry) problems.push(problemOfFinding(finding, spanNear(locator.text, 0)));
    if (!entry || !wasApplied(entry)) continue;
    const { place, value } = entry;
    if (known.some(({ code, span }) => code === finding.code && span.start >= place.start && span.end <= place.end))
      continue;
    problems.push(problemOfFinding(finding, locator.span(place, ...(CULPRITS[finding.code]?.(value) ?? []), ...NAME)));
    yield;
  }
  for (const judgement of judgements) {
    if (problems.length > MAX_PROBLEMS) break;
    const { kind, resource, verdict, reason } = judgement;
    const list = listBehind(kind.candidates);
    const entry = isUnwanted(judgement) && inventory.entry(list, list.outerIdOf?.(resource.id) ?? resource.id);
    if (!entry || !wasApplied(entry)) continue;
    const judged = { type: kind.singular, name: resource.name, verdict, reason };
    problems.push(problemOfVerdict(judged, locator.span(entry.place, ...NAME)));
    yield;
  }
  return problems;
}
