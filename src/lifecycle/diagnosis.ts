import type { NextStep, Notice } from '../common/next-step.ts';
import type { Coverage } from '../engine/scan/coverage.ts';
import type { Confidence, Finding, ObjectRef } from '../engine/model/finding.ts';
import type { Gap } from '../engine/model/source.ts';
import type { SourceReport } from '../engine/scan/report.ts';
import type { Holdings } from '../engine/scan/summary.ts';
import type { Target } from '../engine/model/target.ts';

/** What `diagnose -o json` prints, and what the tree and the panel show. */
export interface Diagnosis {
  version: 1;
  complete: boolean;
  diagnosedAt: string;
  target: Target;
  sources: SourceReport[];
  coverage: Coverage;
  /** Those of the scan behind it, such as that ages count to a guessed time. */
  notices?: Notice[];
  /** Set when a name was given. */
  subject?: Subject;
  /** Gravest first. */
  findings: LifecycleFinding[];
  versions: Versions;
  /** Largest first. */
  causes: Cause[];
  /** For every claim that has a finding, and for the one that was asked about. */
  timelines: Timeline[];
  logs: LogReport[];
  /** Set where a watch has recorded the cluster. */
  recording?: RecordingReport;
  /** Advice, and no fault. Only an overview of a cluster that has load balancers has it. */
  beforeDestroy?: BeforeDestroy;
}

/** What to delete before destroying the cluster, while its controllers can still clean up. */
export interface BeforeDestroy {
  summary: string;
  /** `has` is what each has in the cloud, such as `load balancer`. */
  objects: (ObjectRef & { has: string })[];
  /** In order. Empty where all goes with the cluster. */
  steps: NextStep[];
}

/** What a name turned out to be, and what the answer about it rests on. */
export interface Subject {
  name: string;
  /** Empty for what only logs, the recording or cloud resources still show. */
  objects: ObjectRef[];
  /** The sources that bear on it and were read. */
  checked: string[];
  /** Those that bear on it and could not be read. With any, having no finding proves nothing. */
  unchecked: ({ source: string } & Gap)[];
}

export interface LifecycleFinding extends Finding {
  /** The `claim` of its timeline, where it has one. */
  timeline?: string;
  /** Set where it leaked scanned resources, or keeps them from going. */
  holdings?: Held;
}

/** What the resources behind a cause or a finding hold and cost. */
export interface Held extends Holdings {
  resources: number;
}

export interface Versions {
  karpenter?: { version: string; foundIn: string };
  /** Distinct, oldest first. */
  kubelets: string[];
  /** The race explorer's switches as this cluster has them. One that cannot be told is left out. */
  fixes: Partial<Switches>;
}

/** Orphans that most likely leaked the same way, in one incident. */
export interface Cause {
  code: string;
  confidence: Confidence;
  /** Such as `435 NICs from failed VM creates within 20 min`. */
  summary: string;
  explanation: string;
  remedy: string;
  /** When the first and the last of them leaked. Left out where that is not known. */
  from?: string;
  to?: string;
  /** With `from`: whether those are times of creation, or of the last sign of life. */
  datedBy?: 'creation' | 'activity';
  /** The last is so recent that more may follow. */
  ongoing?: boolean;
  /** Of all of them, in their grace or not. */
  holdings?: Held;
  /** Those that are past their grace. A sweep of the cause takes no others. */
  resourceIds: string[];
  /** Those that have no owner either, and are still in their grace. Left out if there are none. */
  inGraceIds?: string[];
}

export const LANES = ['claim', 'instance', 'nic', 'node', 'lease'] as const;

export interface Timeline {
  /** The NodeClaim's name, or the Node's where no claim is known. */
  claim: string;
  /** Ids of the scanned resources that belong to it. */
  resourceIds: string[];
  /** Oldest first. */
  events: { at: string; lane: (typeof LANES)[number]; label: string; source: string }[];
  raceWindow?: { from: string; to: string; label: string };
}

export interface LogReport {
  /** A file, or a pod. */
  name: string;
  lines: number;
  unreadableLines: number;
  error?: string;
}

/** Which time the watches of a cluster speak for. */
export interface RecordingReport {
  /** Left out if no file that could be read says. */
  from?: string;
  to?: string;
  /** Oldest first. One without a `source` is a time in which no watch ran. */
  gaps: { source?: string; since: string; until: string }[];
  /** What could not be read. A whole file is a gap, and makes the diagnosis incomplete. */
  problems: { error: string; fix: string; isGap: boolean }[];
}

/** The race model's switches: four fixes, and one fault. */
export interface Switches {
  /** One worker both launches and finalizes a claim. */
  singleWorker: boolean;
  registeredBeforeInitialized: boolean;
  deleteOnlyRegisteredNodes: boolean;
  /** The kubelet does not recreate a Lease for a Node that is gone. */
  kubeletLeaseFix: boolean;
  /** The status write after a launch can be lost. */
  lostStatusWrite: boolean;
}

export interface SwitchInfo {
  name: keyof Switches;
  title: string;
  description: string;
}

export interface Exploration {
  version: 1;
  switches: Switches;
  switchInfo: SwitchInfo[];
  /** How many distinct states were reached. */
  states: number;
  /** One for each thing that can go wrong, with the shortest way there. */
  leaks: { code: string; title: string; trace: TraceStep[] }[];
}

export interface TraceStep {
  /** Such as `Karpenter` or `kubelet`. */
  actor: string;
  action: string;
  /** Each object's state after the step, in words. */
  after: Record<'claim' | 'instance' | 'node' | 'lease', string>;
}
