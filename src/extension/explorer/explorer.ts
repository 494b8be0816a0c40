import * as vscode from 'vscode';
import type { ResourceReport } from '../../engine/scan/report.ts';
import { counted, listed } from '../../common/text.ts';
import { SECOND } from '../../common/time.ts';
import { plainText } from '../../report/escape.ts';
import { showFailure } from '../failures.ts';
import { withProgress } from '../progress.ts';
import type { Services } from '../services.ts';
import { setting } from '../settings.ts';
import { Drawn } from './drawn.ts';
import { itemOf } from './items.ts';
import { childrenOf, PAGE_ROWS, rootOf, type Viewing } from './outline.ts';
import type { Row } from './rows.ts';
import { emptyStateOf, headline, orphanCount } from './status.ts';
import { tooltipOf } from './tooltips.ts';

export const EXPLORER_VIEW = 'flotsam.explorer';

const AGE_INTERVAL_MS = 30 * SECOND;

/** The Orphan Explorer. */
export class Explorer implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  filter = '';

  private readonly extraRows = new Map<string, number>();
  /** The keys of open rows that have asked for their contents. One whose read failed asks again only when reopened. */
  private readonly asked = new Set<string>();
  /** Targets that were first diagnosed from their Stuck row, which an opening Lifecycle row would push out of sight. */
  private readonly askedWhatIsStuck = new Set<string | undefined>();
  /** The keys of rows that the user has closed. */
  private readonly closed = new Set<string>();
  private readonly drawn = new Drawn();
  /** By key. The view's own selection is empty during a redraw. */
  private selected: ReadonlySet<string> = new Set();
  private readonly changed = new vscode.EventEmitter<Row | undefined>();
  private readonly view: vscode.TreeView<Row>;
  private readonly disposables: vscode.Disposable;

  readonly onDidChangeTreeData = this.changed.event;

  constructor(private readonly services: Services) {
    this.view = vscode.window.createTreeView(EXPLORER_VIEW, {
      treeDataProvider: this,
      canSelectMany: true,
      showCollapseAll: true,
    });
    const timer = setInterval(() => (this.hasWatch ? this.keepUp() : this.showStatus()), AGE_INTERVAL_MS);
    this.disposables = vscode.Disposable.from(
      { dispose: () => clearInterval(timer) },
      this.view,
      this.changed,
      this.view.onDidExpandElement(({ element }) => {
        this.closed.delete(element.key);
        this.drawn.noteToggle(element);
        this.onOpen(element);
      }),
      this.view.onDidCollapseElement(({ element }) => {
        this.closed.add(element.key);
        this.drawn.noteToggle(element);
        this.asked.delete(element.key);
      }),
      services.connections.onDidChange(() => this.keepUp()),
      this.view.onDidChangeSelection(({ selection }) => (this.selected = new Set(selection.map(({ key }) => key)))),
      services.onDidTick(() => this.refresh()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('flotsam.explorer')) this.refresh();
      }),
    );
    this.showStatus();
  }

  /** VS Code keeps a row selected when its parent is closed. */
  isHidden({ parent }: Row): boolean {
    return parent !== undefined && (this.closed.has(parent.key) || this.isHidden(parent));
  }

  getChildren(row?: Row): Row[] {
    // VS Code drops the event of a row that is opened during a redraw, but still asks for its children.
    if (row) this.closed.delete(row.key);
    // A filter opens rows of resources by itself, which is no request to read more.
    if (row && (row.type === 'lifecycle' || row.type === 'stuck' || this.filter === '')) this.onOpen(row);
    const rows = this.childrenOf(row);
    this.drawn.noteChildren(row, rows);
    return rows;
  }

  getParent(row: Row): Row | undefined {
    return row.parent;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const item = this.itemOf(row);
    this.drawn.noteItem(row, item);
    return item;
  }

  resolveTreeItem(item: vscode.TreeItem, row: Row): vscode.TreeItem {
    const connection = this.services.connections.find(row.connectionId);
    item.tooltip = connection && tooltipOf(row, connection);
    return item;
  }

  setFilter(filter: string): void {
    this.filter = filter.trim();
    this.extraRows.clear();
    this.drawn.forgetStates();
    this.refresh();
  }

  showMore({ parent }: Row): void {
    if (!parent) return;
    this.extraRows.set(parent.key, (this.extraRows.get(parent.key) ?? 0) + PAGE_ROWS);
    this.changed.fire(undefined);
  }

  /** Selects a resource. One that lies far down a long list is brought up by filtering. */
  async reveal(targetId: string, resource: ResourceReport): Promise<void> {
    const roots = (): Row[] => this.childrenOf().filter((root) => root.targetId === targetId);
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
    const { filter, extraRows } = this;
    const selected = this.hasWatch ? this.selected : undefined;
    return { filter, sortBy: setting('explorer.sortBy') ?? 'name', extraRows, selected };
  }

  private get hasWatch(): boolean {
    return this.services.targets.all().some(({ watch }) => watch);
  }

  private childrenOf(row?: Row): Row[] {
    const { connections } = this.services;
    if (!row) return emptyStateOf(connections.all()) ? [] : connections.all().map((each) => rootOf(each, this.viewing));
    const connection = connections.find(row.connectionId);
    return connection ? childrenOf(row, connection, this.viewing) : [];
  }

  private itemOf(row: Row): vscode.TreeItem {
    const connections = this.services.connections.all();
    const connection = connections.find(({ id }) => id === row.connectionId);
    if (!connection) return new vscode.TreeItem('');
    const { target } = connection;
    return itemOf(row, connection, {
      isFiltered: this.filter !== '',
      connections,
      unticked: target && this.services.unticked.of(target.target),
      keepsLifecycleShut: this.askedWhatIsStuck.has(row.targetId),
      steady: target?.watch && ((wanted) => this.drawn.steadyState(row, wanted, this.selected.has(row.key))),
    });
  }

  private descend(rows: readonly Row[], resource: ResourceReport): Row | undefined {
    const found = rows.find((row) => row.type === 'resource' && row.resource === resource);
    const holder = rows.find((row) => 'resources' in row && row.resources.includes(resource));
    return found ?? (holder && this.descend(this.childrenOf(holder), resource));
  }

  private onOpen(row: Row): void {
    if (this.asked.has(row.key)) return;
    this.asked.add(row.key);
    this.readOnDemand(row).catch((error: unknown) => showFailure(error, this.services));
  }

  private async readOnDemand({ type, targetId = '' }: Row): Promise<void> {
    const { targets } = this.services;
    const target = targets.find(targetId);
    const isUnread = (type === 'lifecycle' && !target?.diagnosis) || (type === 'stuck' && !target?.overview);
    if (isUnread && target && !target.diagnosing) {
      if (type === 'stuck' && !target.diagnosis) this.askedWhatIsStuck.add(targetId);
      const everything = { ...target.diagnosed, subject: undefined };
      await withProgress(`Diagnosing ${target.label}`, (options) => targets.diagnose(targetId, everything, options));
    } else if (type === 'other-groups' && target && !target.wide && target.target.mode !== 'files') {
      await withProgress('Listing other resource groups', (options) =>
        targets.scan(targetId, { ...options, wide: true }),
      );
    }
  }

  /** A target changes far more often than its rows do. */
  private keepUp(): void {
    const tree = { childrenOf: (row?: Row) => this.childrenOf(row), itemOf: (row: Row) => this.itemOf(row) };
    const reports = this.services.targets.all().flatMap(({ scan, diagnosis, watch }) => [!watch && scan, diagnosis]);
    if (!this.drawn.noteReports(reports) && this.drawn.catchUp(tree)) this.showStatus();
    else this.refresh();
  }

  private refresh(): void {
    // In this order: VS Code acts on the first change at once, and holds the next back for 200 ms.
    this.changed.fire(undefined);
    this.showStatus();
  }

  private showStatus(): void {
    const connections = this.services.connections.all();
    const emptyState = emptyStateOf(connections);
    const orphans = orphanCount(connections);
    this.view.badge = orphans > 0 ? { value: orphans, tooltip: counted(orphans, 'orphan') } : undefined;
    // A message would hide the welcome text.
    this.view.message = emptyState ? undefined : headline(connections, this.filter);
    const titles = connections.map(({ title }) => title);
    this.view.description = emptyState === 'restorable' ? plainText(listed(titles)) : undefined;
    const contexts = { emptyState, connected: !emptyState, filtered: this.filter !== '', watching: this.hasWatch };
    for (const [key, value] of Object.entries(contexts)) {
      void vscode.commands.executeCommand('setContext', `flotsam.${key}`, value);
    }
  }
}
