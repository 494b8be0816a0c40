import { resolve } from 'node:path';
import { Locator } from '../assistant/locator.ts';
import { logProblems } from '../assistant/log-problems.ts';
import { completePolicy, policyCounts, policyProblems, type Completion } from '../assistant/policy.ts';
import type { Problem, Span } from '../assistant/problem.ts';
import { isPolicyPath, isProse, mayHoldObjects } from '../assistant/relevance.ts';
import { Directory } from '../assistant/resources/directory.ts';
import { resourceProblems, resourceText } from '../assistant/resources/document.ts';
import { hoverAt, type Hover } from '../assistant/resources/hover.ts';
import { definitionsAt, referencesAt, search, type Cursor } from '../assistant/resources/navigation.ts';
import { claimOf, findingsOn, type Sighting, type TargetView } from '../assistant/resources/view.ts';
import type { Environment } from '../engine/cloud.ts';
import type { ObjectRef } from '../engine/finding.ts';
import type { Resource } from '../engine/resource.ts';
import { isDeletable } from '../engine/verdict.ts';
import { inSlices } from '../files/dumps/slices.ts';
import type { Diagnosis } from '../lifecycle/diagnosis.ts';
import { objectProblems } from './assistant-dumps.ts';
import { allKinds } from './catalog.ts';
import { policiesFor } from './connect.ts';
import { allSources } from './offline/sources.ts';
import type { Scanned, Session } from './session.ts';

export interface AssistedTarget {
  id: string;
  label: string;
  session: Session;
  diagnosis?: Diagnosis;
}

export interface ObjectAddress {
  targetId: string;
  source: string;
  id: string;
}

/** An editor's buffer. */
export interface OpenDocument {
  /** Stays the same object while the document is open. */
  handle: object;
  text: string;
  languageId: string;
  path?: string;
  /** Set for the read-only document of an object. */
  address?: ObjectAddress;
}

export type Action = { targetId: string } & (
  | { type: 'explain' | 'dryRun' | 'delete'; id: string }
  | { type: 'timeline'; claim: string }
  | { type: 'repair'; object: ObjectRef }
);

export interface Lens {
  span: Span;
  title: string;
  action?: Action;
}

export interface Workspace {
  env: Environment;
  folders(): string[];
  targets(): readonly AssistedTarget[];
}

/** Answers about documents. Only `resourceText` ever reaches a cluster or a cloud. */
export class Assistant {
  private readonly kinds = allKinds();
  private readonly directories = new WeakMap<Scanned, Directory>();
  private readonly locators = new WeakMap<object, Locator>();

  constructor(private readonly workspace: Workspace) {}

  /** Pauses often, so that other requests are answered while a large document is read. */
  async problems(document: OpenDocument, signal?: AbortSignal): Promise<Problem[]> {
    const { text, path, handle } = document;
    if (document.address) {
      const self = this.sighting(document.address);
      return self ? resourceProblems(text, self) : [];
    }
    if (this.isPolicy(document)) return policyProblems(text, this.kinds);
    if (isProse(document.languageId)) return [];
    const inLog = await inSlices(logProblems(text), signal);
    if (inLog ?? !mayHoldObjects(text)) return inLog ?? [];

    const locator = new Locator(text, this.locators.get(handle));
    this.locators.set(handle, locator);
    const policies = policiesFor(
      { folders: this.workspace.folders(), policy: this.namedPolicies()[0] },
      { face: 'editor', env: this.workspace.env },
    );
    return objectProblems(locator, { path, signal, loadPolicy: () => policies.load() });
  }

  hover({ text }: OpenDocument, offset: number): Hover | undefined {
    return hoverAt(text, offset, this.views(), Date.now());
  }

  definitions(document: OpenDocument, offset: number): Sighting[] {
    return definitionsAt(this.cursor(document, offset), this.views());
  }

  references(document: OpenDocument, offset: number): Sighting[] {
    return referencesAt(this.cursor(document, offset), this.views());
  }

  search(query: string): Sighting[] {
    return search(query, this.views());
  }

  completions(document: OpenDocument, offset: number): Completion[] {
    return this.isPolicy(document)
      ? completePolicy(document.text, offset, this.kinds, this.scannedResources() ?? [])
      : [];
  }

  lenses(document: OpenDocument): Lens[] {
    if (this.isPolicy(document)) return policyCounts(document.text, this.kinds, this.scannedResources());
    const self = document.address && this.sighting(document.address);
    if (!self) return [];
    const { targetId } = self.view;
    const { id, resource } = self.known;
    const isWritable = self.view.directory.report.target.mode !== 'files';
    const claim = claimOf(self);
    const repairable = findingsOn(self).find(({ repair }) => repair);
    const offers: [title: string, action: Action | false | undefined][] = [
      ['Explain', resource && { targetId, type: 'explain', id }],
      ['Dry Run', resource && isWritable && { targetId, type: 'dryRun', id }],
      ['Delete…', resource && isDeletable(resource) && isWritable && { targetId, type: 'delete', id }],
      ['Repair…', repairable && { targetId, type: 'repair', object: repairable.object }],
      ['Timeline', claim !== undefined && { targetId, type: 'timeline', claim }],
    ];
    return offers.flatMap(([title, action]) => (action ? [{ span: { start: 0, end: 0 }, title, action }] : []));
  }

  /** Reads the object afresh, and puts the last scan's verdict above it. */
  async resourceText({ session }: AssistedTarget, address: ObjectAddress, signal?: AbortSignal): Promise<string> {
    const source = allSources().find(({ name }) => name === address.source);
    const gateway = session.connection.gateways.get(source?.side ?? '');
    const fetched = source && (await gateway?.get(source, address.id, signal));
    return resourceText(address.id, this.sighting(address), fetched ?? { status: 'missing' });
  }

  /** Whether saving it can change the verdicts in other documents. */
  isPolicy({ path }: OpenDocument): boolean {
    const named = this.namedPolicies();
    return path !== undefined && (isPolicyPath(path) || named.some((policy) => resolve(policy) === resolve(path)));
  }

  private namedPolicies(): string[] {
    return this.workspace.targets().flatMap(({ session }) => session.options.policy ?? []);
  }

  private cursor({ text, address }: OpenDocument, offset: number): Cursor {
    return { text, offset, self: address && this.sighting(address) };
  }

  private sighting(address: ObjectAddress): Sighting | undefined {
    const view = this.views().find(({ targetId }) => targetId === address.targetId);
    const known = view?.directory.at(address);
    return view && known && { view, known };
  }

  private views(): TargetView[] {
    return this.workspace.targets().flatMap(({ id, label, session: { lastScan }, diagnosis }) => {
      if (!lastScan) return [];
      const cached = this.directories.get(lastScan);
      // Live prices replace the report of a scan.
      const directory = cached?.report === lastScan.report ? cached : new Directory(lastScan.report, lastScan.scan);
      this.directories.set(lastScan, directory);
      return [{ targetId: id, label, directory, diagnosis }];
    });
  }

  private scannedResources(): Resource[] | undefined {
    const scans = this.workspace.targets().flatMap(({ session }) => session.lastScan?.scan ?? []);
    if (scans.length === 0) return undefined;
    return scans.flatMap(({ judgements }) => [...judgements.values()].map(({ resource }) => resource));
  }
}
