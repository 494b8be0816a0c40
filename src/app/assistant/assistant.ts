import type { Completion } from '../../assistant/policy.ts';
import type { DocumentProblem, Span } from '../../assistant/problem.ts';
import { Directory } from '../../assistant/resources/directory.ts';
import { resourceProblems, resourceText } from '../../assistant/resources/document.ts';
import { hoverAt, type Hover } from '../../assistant/resources/hover.ts';
import { definitionsAt, referencesAt, search, type Cursor } from '../../assistant/resources/navigation.ts';
import { claimOf, findingsOn, type LocatedObject, type TargetView } from '../../assistant/resources/view.ts';
import type { PolicyPlaces } from '../../common/connect-options.ts';
import type { Environment } from '../../common/environment.ts';
import type { ObjectRef } from '../../engine/model/finding.ts';
import { isDeletable } from '../../engine/model/verdict.ts';
import type { Diagnosis } from '../../lifecycle/diagnosis.ts';
import type { Aim } from '../../report/next-steps.ts';
import { canWrite } from '../../report/verdicts.ts';
import type { ReadOnlySession } from '../read-only-session.ts';
import type { Scanned } from '../scan/scanner.ts';
import { DocumentChecker } from './documents.ts';
import { PolicyAssistant } from './policies.ts';

export interface AssistedTarget {
  id: string;
  label: string;
  session: ReadOnlySession;
  aim: Aim;
  latestScan?: Scanned;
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

export type LensAction = { targetId: string } & (
  | { type: 'explain' | 'dryRun' | 'delete'; id: string }
  | { type: 'timeline'; claim: string }
  | { type: 'repair'; object: ObjectRef }
);

export interface Lens {
  span: Span;
  title: string;
  action?: LensAction;
}

export interface Workspace {
  env: Environment;
  /** Where the next connection would find its policies. */
  policyPlaces(): PolicyPlaces;
  targets(): readonly AssistedTarget[];
}

/** Answers about documents. Only `resourceText` ever reaches a cluster or a cloud. */
export class Assistant {
  private readonly policies: PolicyAssistant;
  private readonly directories = new WeakMap<Scanned, Directory>();
  private readonly documents = new DocumentChecker(() => this.policies.load());

  constructor(private readonly workspace: Workspace) {
    this.policies = new PolicyAssistant(workspace);
  }

  /** Pauses often, so that other requests are answered while a large document is read. */
  async problems(document: OpenDocument, signal?: AbortSignal): Promise<DocumentProblem[]> {
    if (document.address) {
      const self = this.located(document.address);
      return self ? resourceProblems(document.text, self) : [];
    }
    return this.isPolicy(document) ? this.policies.problems(document) : this.documents.problems(document, signal);
  }

  hover({ text }: OpenDocument, offset: number): Hover | undefined {
    return hoverAt(text, offset, this.views(), Date.now());
  }

  definitions(document: OpenDocument, offset: number): LocatedObject[] {
    return definitionsAt(this.cursor(document, offset), this.views());
  }

  references(document: OpenDocument, offset: number): LocatedObject[] {
    return referencesAt(this.cursor(document, offset), this.views());
  }

  search(query: string): LocatedObject[] {
    return search(query, this.views());
  }

  completions(document: OpenDocument, offset: number): Completion[] {
    return this.isPolicy(document) ? this.policies.completions(document, offset) : [];
  }

  lenses(document: OpenDocument): Lens[] {
    if (this.isPolicy(document)) return this.policies.lenses(document);
    const self = document.address && this.located(document.address);
    if (!self) return [];
    const { targetId } = self.view;
    const { id, resource } = self.known;
    const isWritable = canWrite(self.view.directory.report.target);
    const claim = claimOf(self);
    const repairable = findingsOn(self).find(({ repair }) => repair);
    const offers: [title: string, action: LensAction | false | undefined][] = [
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
    return resourceText(address.id, this.located(address), await session.fetch(address, signal));
  }

  /** Whether saving it can change the verdicts in other documents. */
  isPolicy(document: OpenDocument): boolean {
    return this.policies.isPolicy(document);
  }

  private cursor({ text, address }: OpenDocument, offset: number): Cursor {
    return { text, offset, self: address && this.located(address) };
  }

  private located(address: ObjectAddress): LocatedObject | undefined {
    const view = this.views().find(({ targetId }) => targetId === address.targetId);
    const known = view?.directory.at(address);
    return view && known && { view, known };
  }

  private views(): TargetView[] {
    return this.workspace.targets().flatMap(({ id, label, aim, latestScan, diagnosis }) => {
      if (!latestScan) return [];
      const cached = this.directories.get(latestScan);
      const directory = cached ?? new Directory(latestScan.report, latestScan.scan);
      this.directories.set(latestScan, directory);
      return [{ targetId: id, label, aim, directory, diagnosis }];
    });
  }
}
