import type { PriceTable } from '../engine/model/cost.ts';
import type { Unexamined } from '../engine/scan/coverage.ts';
import type { Facts, Lookup } from '../engine/model/facts.ts';
import type { Finding } from '../engine/model/finding.ts';
import type { Kind } from '../engine/model/kind.ts';
import type { Clock, Gateway } from '../engine/model/ports.ts';
import type { Billing } from '../engine/model/resource.ts';
import type { Scan } from '../engine/scan/scan.ts';
import type { Item, Reading, Source } from '../engine/model/source.ts';
import type { CloudScope } from '../engine/model/target.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The user's own choice of scope. It says where to look, and never proves ownership. */
export interface ScopeOptions {
  subscription?: string;
  resourceGroup?: string;
  tenant?: string;
  azureCloud?: string;
  project?: string;
  region?: string;
  retiredCluster?: string;
}

/** What is known before any cloud is contacted. */
export interface ScopeHints {
  options: ScopeOptions;
  /** From a sample of the cluster's Nodes and NodeClaims. */
  providerIds: readonly string[];
  /** The API server's URL. */
  server?: string;
}

export interface TokenRequest {
  side: string;
  environment?: string;
  tenant?: string;
  /** A `WWW-Authenticate` header to answer, such as a demand for MFA. */
  challenge?: string;
}

/** Tokens from the face, such as the editor's Microsoft account. Throws a `signed-out` error if it has none. */
export type TokenSupplier = (request: TokenRequest) => Promise<string>;

export interface CloudRequest extends ScopeHints {
  /** Left out for a retired cluster. */
  cluster?: Gateway;
  /** Read this, never `process.env`: the demo and the editor supply their own. */
  env: Environment;
  clock: Clock;
  tokens?: TokenSupplier;
  signal?: AbortSignal;
}

/** One line of `flotsam doctor`. */
export interface AccessCheck {
  side: string;
  /** Such as `Delete NICs`. */
  check: string;
  status: 'ok' | 'denied' | 'unknown';
  found: string;
  fix?: string;
  /** Set when it is about deleting this kind, so that a dry run can warn. */
  deletes?: string;
}

/** A connected side. */
export interface SideConnection {
  gateway: Gateway;
  /** Who the user is to it, if that can be told. Never throws. */
  identity(): Promise<string | undefined>;
  /** Which reads and deletes these kinds would be allowed. Changes nothing and never throws. */
  checkAccess(kinds: readonly Kind[], signal?: AbortSignal): Promise<AccessCheck[]>;
  close(): void;
}

export interface CloudConnection extends SideConnection {
  scope: CloudScope;
  /** Where a cloud knows clusters by name: those on the machines of the request's providerIDs. */
  ownClusterNames?: readonly string[];
  /** Current prices from the provider. Called only when the user opts in. */
  fetchPrices?(billings: readonly Billing[], signal?: AbortSignal): Promise<PriceTable>;
}

/** A cloud's machine, as lifecycle checks see it. */
export interface Machine {
  /** The id of its resource. */
  id: string;
  name: string;
  /** A stopped machine still exists, so it is `present`. */
  state: 'present' | 'terminating';
  createdAt?: number;
}

export interface MachineCatalog {
  source: Source;
  /** The id that `source` would list it under. Nothing if the providerID is not one that this scope can answer for. */
  idOf(providerId: string, scope: CloudScope): string | undefined;
  /** `missing` also when it is listed as terminated. Looks only with `facts.byId`. */
  find(facts: Facts, id: string): Lookup<Machine>;
}

/** Lifecycle findings that only one cloud has. */
export interface CloudLifecycle {
  /** Read for a diagnosis, in addition to what the cloud's kinds read. */
  sources: readonly Source[];
  /** `subject` is the name that the user asked about, if any. */
  findings(scan: Scan, subject?: string): Finding[];
  repairs: readonly Kind[];
}

export interface CloudInfo {
  side: string;
  /** `Azure`. */
  title: string;
  /** `Subscription`, `Project`, `Account`. */
  accountNoun: string;
  /** `Resource group`, `Region`. */
  groupNoun?: string;
}

/** Everything about one cloud. Only `connect` loads its SDK or does any I/O. */
export interface Cloud extends CloudInfo {
  /** In the order that a sweep takes them. */
  kinds: readonly Kind[];
  /** What clusters also leak there and no kind covers. Every scan says it, so keep it short. */
  neverExamined: readonly string[];
  /** What these facts show to exist, and its kinds do not judge. */
  passedOver?(facts: Facts, scope: CloudScope): Unexamined[];
  /** The options that choose a scope in it, as in a sentence. */
  scopeFlags: string;
  prices: readonly PriceTable[];
  machines?: MachineCatalog;
  lifecycle?: CloudLifecycle;
  /** Its rules can find what a retired cluster left. */
  findsRetired?: boolean;
  /** Every cluster that the marks of its resources name, as `retiredCluster` would. */
  clustersNamed?(facts: Facts): string[];
  /** Whether a cluster whose Nodes name no cloud still shows signs of this one. */
  recognisesCluster?(cluster: Gateway, signal?: AbortSignal): Promise<boolean>;
  /** Whether the options name this cloud, or the providerIDs are its own. */
  recognises(hints: ScopeHints): boolean;
  /** Whether the machine with this providerID lies in the scope. */
  runsIn(providerId: string, scope: CloudScope): boolean;
  /** Finds the scope, or throws a `UserError` that names the option to give. Signs in only if it must. */
  connect(request: CloudRequest): Promise<CloudConnection>;
  /** The scope of objects read from files. Nothing if they show none of this cloud. */
  scopeOfFiles(hints: ScopeHints, read: <T extends Item>(source: Source<T>) => Reading<T>): CloudScope | undefined;
}
