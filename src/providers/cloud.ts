import type { ScopeOptions, TokenRequest } from '../common/connect-options.ts';
import type { Environment } from '../common/environment.ts';
import type { Json } from '../common/json.ts';
import type { ListKey } from '../common/list-keys.ts';
import type { Notice } from '../common/next-step.ts';
import type { RequestListener } from '../common/request-log.ts';
import type { AccessCheck } from '../engine/model/access.ts';
import type { PriceTable, Billing } from '../engine/model/cost.ts';
import type { Facts } from '../engine/model/facts.ts';
import type { Finding } from '../engine/model/finding.ts';
import type { Kind } from '../engine/model/kind.ts';
import type { MachineCatalog } from '../engine/model/machine.ts';
import type { Clock, Reader } from '../engine/model/ports.ts';
import type { Item, Reading, Source } from '../engine/model/source.ts';
import type { SubnetNaming } from '../engine/model/subnet-names.ts';
import type { SubnetUsage } from '../engine/model/subnet.ts';
import type { CloudInfo, CloudScope, Target } from '../engine/model/target.ts';
import type { Unexamined } from '../engine/scan/coverage.ts';
import type { Scan } from '../engine/scan/scan.ts';
import type { Gateway } from '../engine/sweep/gateway.ts';
import type { CloudTeardown } from './teardown.ts';

/** What is known before any cloud is contacted. */
export interface ScopeHints {
  options: ScopeOptions;
  /** From a sample of the cluster's Nodes and NodeClaims. */
  providerIds: readonly string[];
  /** The API server's URL. */
  server?: string;
}

/** Tokens from the face, such as the editor's Microsoft account. Throws a `signed-out` error if it has none. */
export type TokenSupplier = (request: TokenRequest) => Promise<string>;

export interface CloudRequest extends ScopeHints {
  /** Left out for a retired cluster. */
  cluster?: Reader;
  /** Read this, never `process.env`: the demo and the editor supply their own. */
  env: Environment;
  clock: Clock;
  tokens?: TokenSupplier;
  onRequest?: RequestListener;
  signal?: AbortSignal;
}

/** A connected side. */
export interface SideConnection {
  gateway: Gateway;
  /** Who the user is to it, if that can be told. Never throws. */
  identity(): Promise<string | undefined>;
  /** Which reads and deletes these kinds would be allowed. Changes nothing and never throws. */
  checkAccess(kinds: readonly Kind[], signal?: AbortSignal): Promise<AccessCheck[]>;
  /** A failed sign-in or a silent server is not asked again for a while. After this it is: the user may have mended it. */
  forgetFailures(): void;
  close(): void;
}

export interface CloudConnection extends SideConnection {
  scope: CloudScope;
  /** Where a cloud knows clusters by name: those on the machines of the request's providerIDs. */
  ownClusterNames?: readonly string[];
  /** Current prices from the provider. Called only when the user opts in. */
  fetchPrices?(billings: readonly Billing[], signal?: AbortSignal): Promise<PriceTable>;
  /**
   * The subnets that the cluster's Nodes, its pods and the judged resources are in. Never throws. A holder that the scan
   * may have judged has its own `resourceId`: an interface's, not its machine's.
   */
  readSubnets(scan: Scan, signal?: AbortSignal): Promise<SubnetUsage[]>;
}

/** Lifecycle findings that only one cloud has. */
export interface CloudLifecycle {
  /** Read for a diagnosis, in addition to what the cloud's kinds read. */
  sources: readonly Source[];
  /** `subject` is the name that the user asked about, if any. */
  findings(scan: Scan, subject?: string): Finding[];
  repairs: readonly Kind[];
}

/** The lists that a user's files hold. */
export interface SavedLists {
  read<T extends Item>(source: Source<T>): Reading<T>;
  /** For a list that turns out to prove less than it seemed to. */
  doubt(source: Source, error: string): void;
  /** For a source whose absence from the files is no gap. */
  assumeWhole(source: Source): void;
  /** Adds to a source's objects the fields that files hold apart from them. */
  amend(source: Source, fieldsFor: (item: Item) => Json | undefined): void;
  /** Whether a file has a whole list under this key, even an empty one. */
  hasList(key: ListKey): boolean;
  /** Every object as it is written, those of no source included. */
  readonly objects: readonly Json[];
}

/** Everything about one cloud. Only `connect` loads its SDK or does any I/O. */
export interface Cloud extends CloudInfo {
  /** In the order that a sweep takes them. */
  kinds: readonly Kind[];
  /** What no scan lists, and files can hold: the answers to its rules' questions, and what `reviseFiles` joins. */
  detailSources?: readonly Source[];
  /** What clusters also leak there and no kind covers. Every scan says it, so keep it short. */
  neverExamined: readonly string[];
  /** What these facts show to exist, and its kinds do not judge. */
  passedOver?(facts: Facts, scope: CloudScope): Unexamined[];
  /** What a retired cluster may have left, and the id that it was given by cannot tell. */
  beyondRetiredId?(scan: Scan): Unexamined[];
  /** The options that choose a scope in it. */
  scopeOptions: readonly (keyof ScopeOptions)[];
  prices: readonly PriceTable[];
  machines?: MachineCatalog;
  /** Where people know a subnet by a name that the resources in it do not give. */
  subnetNaming?: SubnetNaming;
  lifecycle?: CloudLifecycle;
  /** Its rules can find what a retired cluster left. */
  findsRetired?: boolean;
  teardown?: CloudTeardown;
  /** Where a retired cluster can be declared by an id that the connected one does not show of itself. */
  alias?: {
    /** Of both sides. None if the id is no such one. */
    sourcesFor(id: string): readonly Source[];
    /** Whether what could be read of those shows it to be an id of the target's cluster. */
    isOwn(id: string, facts: Facts, target: Target): boolean;
  };
  /** Every cluster that the marks of its resources name, as `retiredCluster` would. A hash can only confirm `declared`. */
  clustersNamed?(facts: Facts, declared: string): string[];
  /** Whether a cluster whose Nodes name no cloud still shows signs of this one. */
  recognisesCluster?(cluster: Reader, signal?: AbortSignal): Promise<boolean>;
  /** Whether the options name this cloud, or the providerIDs are its own. */
  recognises(hints: ScopeHints): boolean;
  /** Whether the machine with this providerID lies in the scope. */
  runsIn(providerId: string, scope: CloudScope): boolean;
  /** Finds the scope, or throws a `UserError` that names the option to give. Signs in only if it must. */
  connect(request: CloudRequest): Promise<CloudConnection>;
  /** Corrects what the files seem to prove, with what only this cloud knows about its tools' output. */
  reviseFiles?(lists: SavedLists, scope: CloudScope | undefined): Notice[];
  /** The scope of objects read from files. Nothing if they show none of this cloud. */
  scopeOfFiles(hints: ScopeHints, read: <T extends Item>(source: Source<T>) => Reading<T>): CloudScope | undefined;
}
