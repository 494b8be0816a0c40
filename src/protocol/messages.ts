// What the extension and the server say to each other, beyond standard LSP.

import type { ConnectOptions, ContextInfo, DemoInfo, PolicyPlaces, TokenRequest } from '../common/connect-options.ts';
import type { LoggedRequest } from '../common/request-log.ts';
import type { AccessCheck } from '../engine/model/access.ts';
import type { ObjectRef } from '../engine/model/finding.ts';
import type { KindInfo } from '../engine/model/kind.ts';
import type { Fetched } from '../engine/model/source.ts';
import type { CloudInfo, Target } from '../engine/model/target.ts';
import type { ScanReport } from '../engine/scan/report.ts';
import type { Approval, Confirmation } from '../engine/sweep/approval.ts';
import type { History } from '../engine/sweep/history.ts';
import type { MachineLimitFacts } from '../engine/sweep/machine-limit.ts';
import type { Plan } from '../engine/sweep/plan.ts';
import type { SweepEvent, SweepReport } from '../engine/sweep/result.ts';
import type { Cause, Diagnosis, Exploration, Switches } from '../lifecycle/diagnosis.ts';
import type { DoctorReport, ProtectionReport, ScanBasis } from '../report/documents.ts';
import type { Aim } from '../report/next-steps.ts';
import type { SubnetsReport } from '../report/subnet-documents.ts';
import type { AnswerChunk } from './chunks.ts';
import type { WatchChange } from './watch.ts';

export interface InitializationOptions {
  /** False in an untrusted workspace, where only files and the demo can be opened. */
  isTrusted?: boolean;
  /** Without it, the policies are those of the workspace folders. */
  policyPlaces?: PolicyPlaces;
  /** The client wants to hear of each request to a cluster or a cloud. */
  logsRequests?: boolean;
}

/** From the editor, with the new `logsRequests`. */
export const REQUEST_LOG_CHANGED = 'flotsam/requestLogChanged';

/** From the editor, with the new `PolicyPlaces`. */
export const POLICY_PLACES_CHANGED = 'flotsam/policyPlacesChanged';

/** From the editor to the server. Each can be cancelled; a cancelled sweep still answers with what it sent. */
export interface Requests {
  'flotsam/contexts': { params: { kubeconfig?: string }; result: ContextInfo[] };
  'flotsam/connect': { params: ConnectParams; result: TargetInfo };
  'flotsam/disconnect': { params: OfTarget; result: null };
  /** `wide` also lists the account's other groups. A `background` scan never prompts for a sign-in. */
  'flotsam/scan': { params: OfTarget & { wide?: boolean; background?: boolean }; result: ScanResult };
  /** The last scan with live prices, once they have arrived. Null unless the user opted in. */
  'flotsam/livePrices': { params: OfTarget; result: ScanReport | null };
  /** How full the subnets of the last scan are. It never prompts for a sign-in. */
  'flotsam/subnets': { params: OfTarget; result: SubnetsReport };
  /** Starts a watch, in place of any that is running. Its reads never prompt for a sign-in. One that `isResumed` tells incidents as if the cluster's last watch had gone on. */
  'flotsam/watch': { params: OfTarget & { wide?: boolean; isResumed?: boolean }; result: null };
  /** Waits for the next change. Plans are made from the last one from then on. Null once the watch has been stopped. */
  'flotsam/watchChange': { params: OfTarget; result: WatchChange | null };
  /** A watched target's scan. The change of that version, or any later one, shows what it found. */
  'flotsam/refreshWatch': { params: OfTarget & { background?: boolean }; result: { version: number } };
  'flotsam/stopWatching': { params: OfTarget; result: null };
  /** Of a demo. It answers when the incident is over. */
  'flotsam/playIncident': { params: OfTarget; result: null };
  'flotsam/plan': { params: OfTarget & { of: PlanSubject }; result: PreparedPlan };
  'flotsam/savePlan': { params: OfPlan & { path: string }; result: { digest: string } };
  'flotsam/dryRun': { params: OfPlan; result: SweepReport };
  /** What the user must be asked before it is applied, as things stand now. */
  'flotsam/confirmation': { params: OfPlan; result: Confirmation };
  /** Sent only once the user has confirmed. */
  'flotsam/apply': { params: OfPlan & { approval: Approval; wait?: boolean }; result: SweepReport };
  /** `added` are the ids that had no entry before, and so all that an undo may remove. */
  'flotsam/protect': { params: OfTarget & { ids: readonly string[] }; result: { policyPath: string; added: string[] } };
  'flotsam/unprotect': { params: OfTarget & { ids: readonly string[] }; result: ProtectionReport };
  /** The policy that Protect writes to, which this creates if need be, and the target's others that exist. */
  'flotsam/policyFiles': { params: Partial<OfTarget>; result: { own: string; others: string[] } };
  /** The ids of the targets that are judged by this file. */
  'flotsam/policyUsers': { params: { path: string }; result: string[] };
  'flotsam/diagnose': { params: OfTarget & DiagnoseParams; result: Diagnosis };
  'flotsam/races': { params: { switches: Partial<Switches> }; result: Exploration };
  /** The newest sweeps of the journal, the command line's too. `of` keeps only one target's. */
  'flotsam/history': { params: { limit?: number; of?: Target }; result: History & { kinds: KindInfo[] } };
  'flotsam/saveSnapshot': { params: OfTarget & { path: string; wide?: boolean }; result: { complete: boolean } };
  'flotsam/doctor': { params: OfTarget; result: DoctorReport };
  'flotsam/doctorUnconnected': { params: ConnectParams; result: DoctorReport };
  'flotsam/fetch': { params: OfTarget & { source: string; id: string }; result: Fetched };
  /** The text of a `flotsam:` document. */
  'flotsam/documentContent': { params: { uri: string }; result: { text: string } };
}

export type Method = keyof Requests;
export type Params<M extends Method> = Requests[M]['params'];
export type ResultOf<M extends Method> = Requests[M]['result'];

/** Added to any request's params by a client that wants progress, live events, and large answers in chunks. */
export interface OfCall {
  call: number;
}

/** From the server to the editor. */
export interface ClientRequests {
  /** `interactive` is false when only a timer is waiting for the token. */
  'flotsam/token': { params: TokenRequest & { interactive: boolean }; result: string };
  /** A credential plugin waits for the user. The server cancels the request when it waits no more. */
  'flotsam/prompt': { params: { command: string; text: string }; result: { cancelled: boolean } };
  'flotsam/chunk': { params: OfCall & AnswerChunk; result: null };
}

/** From the server to the editor. */
export interface Notifications {
  'flotsam/progress': OfCall & { message: string };
  'flotsam/sweepEvents': OfCall & { events: SweepEvent[] };
  /** Open `flotsam:` documents may be out of date. */
  'flotsam/targetChanged': OfTarget;
  /** The client scans it in the background, if the user has turned that on. */
  'flotsam/scanDue': OfTarget;
  /** Sent only while the client logs requests. */
  'flotsam/requestSent': LoggedRequest;
}

/** From the editor to the server, without params. */
export const TRUST_GRANTED = 'flotsam/trustGranted';

export interface OfTarget {
  targetId: string;
}

export interface OfPlan extends OfTarget {
  planId: string;
  /** The ids of the items to keep. The server holds the plan, so a client can shrink it and never grow it. */
  only?: readonly string[];
}

export interface ConnectParams {
  options: ConnectOptions;
  /** In place of FLOTSAM_AZURE_ENDPOINT and FLOTSAM_GCP_ENDPOINT. */
  endpoints?: { azure?: string; gcp?: string };
  /** Ask the editor for tokens, in place of a cloud's credential chain. */
  editorSignIn?: boolean;
}

export interface TargetInfo {
  id: string;
  /** The context's name, or the files'. */
  label: string;
  target: Target;
  cloud?: CloudInfo;
  /** What commands about it are aimed at. */
  aim: Aim;
  demo?: DemoInfo;
}

export interface ScanResult {
  report: ScanReport;
  /** Orphans grouped by how they most likely leaked. */
  causes: Cause[];
  /** Who the user is, by side. */
  identities: Record<string, string>;
}

export type PlanSubject =
  /** Every orphan of the last scan, or those among `ids`. */
  | { type: 'sweep'; ids?: readonly string[] }
  /** Resources picked one by one, `review` ones included. */
  | { type: 'delete'; ids: readonly string[] }
  | { type: 'repair'; object: ObjectRef }
  /** All that a retired cluster left. */
  | { type: 'teardown' }
  /** A saved plan. */
  | { type: 'file'; path: string };

export interface PreparedPlan extends OfTarget {
  planId: string;
  purpose: PlanSubject['type'];
  plan: Plan;
  digest: string;
  /** The scan behind it, if the target has had one. */
  basis?: ScanBasis;
  /** What the machine limit went by when it was made. */
  machineLimit: MachineLimitFacts;
  /** Every kind that the target can have, repairs included. */
  kinds: KindInfo[];
  estimateMs: number;
  /** Permissions that its deletes need and the user lacks. */
  missingAccess: AccessCheck[];
}

export interface DiagnoseParams {
  /** A claim, Node or namespace. */
  subject?: string;
  logs?: readonly string[];
  auditLogs?: readonly string[];
}
