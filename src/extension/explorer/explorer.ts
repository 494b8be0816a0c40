import * as vscode from 'vscode';
import type { ResourceReport } from '../../engine/scan/report.ts';
import { counted } from '../../common/text.ts';
import { SECOND } from '../../common/time.ts';
import type { Connector } from '../connector.ts';
import { showFailure } from '../failures.ts';
import { withProgress } from '../progress.ts';
import type { Services } from '../services.ts';
import { setting } from '../settings.ts';
import { itemOf } from './items.ts';
import { childrenOf, PAGE_ROWS, rootsOf, type Viewing } from './outline.ts';
import type { Row } from './rows.ts';
import { emptyStateOf, headline, orphanCount, type EmptyState } from './status.ts';
import { tooltipOf } from './tooltips.ts';

export const EXPLORER_VIEW = 'flotsam.explorer';

const AGE_INTERVAL_MS = 30 * SECOND;

/** The Orphan Explorer. */
export class Explorer implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  filter = '';

  /** The user asked for the tree although nothing in it is flagged. */
  private showsAll = false;
  private readonly extraRows = new Map<string, number>();
  /** The keys of open rows that have asked for their contents. One whose read failed asks again only when reopened. */
  private readonly asked = new Set<string>();
  private readonly changed = new vscode.EventEmitter<Row | undefined>();
  private readonly view: vscode.TreeView<Row>;
  private readonly disposables: vscode.Disposable;

  readonly onDidChangeTreeData = this.changed.event;

  constructor(
    private readonly services: Services,
    private readonly connector: Connector,
  ) {
    this.view = vscode.window.createTreeView(EXPLORER_VIEW, {
      treeDataProvider: this,
      canSelectMany: true,
      showCollapseAll: true,
    });
    const timer = setInterval(() => this.showStatus(), AGE_INTERVAL_MS);
    this.disposables = vscode.Disposable.from(
      { dispose: () => clearInterval(timer) },
      this.view,
      this.changed,
      this.view.onDidExpandElement(({ element }) => this.onOpen(element)),
      this.view.onDidCollapseElement(({ element }) => this.asked.delete(element.key)),
      services.targets.onDidChange(() => this.refresh()),
      connector.onDidChange(() => this.refresh()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('flotsam.explorer')) this.refresh();
      }),
    );
    this.showStatus();
  }

  get selection(): readonly Row[] {
    return this.view.selection;
  }

  getChildren(row?: Row): Row[] {
    const { targets } = this.services;
    if (!row) return this.emptyState ? [] : targets.all().flatMap((target) => rootsOf(target, this.viewing));
    // VS Code drops the event of a row that is opened during a redraw, but still asks for its children.
    // A filter opens rows of resources by itself, which is no request to read more.
    if (row.type === 'lifecycle' || this.filter === '') this.onOpen(row);
    const target = targets.find(row.targetId);
    return target ? childrenOf(row, target, this.viewing) : [];
  }

  getParent(row: Row): Row | undefined {
    return row.parent;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const target = this.services.targets.find(row.targetId);
    return target ? itemOf(row, target, this.filter !== '') : new vscode.TreeItem('');
  }

  resolveTreeItem(item: vscode.TreeItem, row: Row): vscode.TreeItem {
    const target = this.services.targets.find(row.targetId);
    item.tooltip = target && tooltipOf(row, target);
    return item;
  }

  setFilter(filter: string): void {
    this.filter = filter.trim();
    this.extraRows.clear();
    this.refresh();
  }

  showAll(): void {
    this.showsAll = true;
    this.refresh();
  }

  showMore({ parent }: Row): void {
    if (!parent) return;
    this.extraRows.set(parent.key, (this.extraRows.get(parent.key) ?? 0) + PAGE_ROWS);
    this.changed.fire(undefined);
  }

  /** Selects a resource. One that lies far down a long list is brought up by filtering. */
  async reveal(targetId: string, resource: ResourceReport): Promise<void> {
    this.showsAll = true;
    const roots = (): Row[] => this.getChildren().filter((root) => root.targetId === targetId);
    let row = this.descend(roots(), resource);
    if (!row) {
      this.filter = resource.name;
      row = this.descend(roots(), resource);
    }
    this.refresh();
    if (row) await this.view.reveal(row, { select: true });
  }

  dispose(): void {
    this.disposables.dispose();
  }

  private get viewing(): Viewing {
    return { filter: this.filter, sortBy: setting('explorer.sortBy') ?? 'name', extraRows: this.extraRows };
  }

  private get emptyState(): EmptyState | undefined {
    const targets = this.services.targets.all();
    if (targets.length === 0) this.showsAll = false;
    return this.showsAll ? undefined : emptyStateOf(targets, this.connector.state);
  }

  private descend(rows: readonly Row[], resource: ResourceReport): Row | undefined {
    const found = rows.find((row) => row.type === 'resource' && row.resource === resource);
    const holder = rows.find((row) => 'resources' in row && row.resources.includes(resource));
    return found ?? (holder && this.descend(this.getChildren(holder), resource));
  }

  private onOpen(row: Row): void {
    if (this.asked.has(row.key)) return;
    this.asked.add(row.key);
    this.readOnDemand(row).catch((error: unknown) => showFailure(error, this.services));
  }

  private async readOnDemand({ type, targetId }: Row): Promise<void> {
    const { targets } = this.services;
    const target = targets.find(targetId);
    if (type === 'lifecycle' && target && !target.diagnosis && !target.diagnosing) {
      await withProgress(`Diagnosing ${target.label}`, (options) => targets.diagnose(targetId, {}, options));
    } else if (type === 'other-groups' && target && !target.wide && target.target.mode !== 'files') {
      await withProgress('Listing other resource groups', (options) =>
        targets.scan(targetId, { ...options, wide: true }),
      );
    }
  }

  private refresh(): void {
    // In this order: VS Code acts on the first change at once, and holds the next back for 200 ms.
    this.changed.fire(undefined);
    this.showStatus();
  }

  private showStatus(): void {
    const targets = this.services.targets.all();
    const { emptyState } = this;
    const orphans = orphanCount(targets);
    this.view.badge = orphans > 0 ? { value: orphans, tooltip: counted(orphans, 'orphan') } : undefined;
    // A message would hide the welcome text.
    this.view.message = emptyState ? undefined : headline(targets, this.filter);
    const contexts = { emptyState, connected: targets.length > 0, filtered: this.filter !== '' };
    for (const [key, value] of Object.entries(contexts)) {
      void vscode.commands.executeCommand('setContext', `flotsam.${key}`, value);
    }
  }
}
