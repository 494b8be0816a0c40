import * as vscode from 'vscode';
import { AGE } from '../../report/views/watching.ts';
import type { Row } from './rows.ts';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const ROOT = '';

interface Tree {
  childrenOf(row?: Row): Row[];
  itemOf(row: Row): vscode.TreeItem;
}

/**
 * What VS Code has been given of the tree. A redraw flashes the view's progress bar, closes a hover and can lose a
 * click, so one is asked for only when something would look different.
 */
export class Drawn {
  private readonly children = new Map<string, Row[]>();
  private readonly looks = new Map<string, string>();
  private states = new Map<string, vscode.TreeItemCollapsibleState>();
  private readonly toggled = new Set<string>();
  private readonly reports = new WeakSet<object>();

  noteChildren(parent: Row | undefined, rows: Row[]): void {
    if (!parent) {
      // VS Code is starting over. Rows that have gone are forgotten one redraw later.
      this.states = new Map([...this.states].filter(([key]) => this.looks.has(key)));
      this.children.clear();
      this.looks.clear();
    }
    this.children.set(parent?.key ?? ROOT, rows);
  }

  noteItem(row: Row, item: vscode.TreeItem): void {
    this.looks.set(row.key, lookOf(row, item));
    if (item.collapsibleState) this.states.set(row.key, item.collapsibleState);
  }

  /** Says whether one is new. VS Code would keep the tooltips that were written from the one before. */
  noteReports(reports: readonly (object | false | undefined)[]): boolean {
    const unseen = reports.flatMap((report) => (report && !this.reports.has(report) ? report : []));
    for (const report of unseen) this.reports.add(report);
    return unseen.length > 0;
  }

  /** The user has opened or closed it. */
  noteToggle({ key }: Row): void {
    this.toggled.add(key);
  }

  /** For when the user has asked for another arrangement. */
  forgetStates(): void {
    this.states.clear();
  }

  /** Under a watch no row closes by itself, and one opens only if the user has neither touched nor selected it. */
  steadyState(
    { key }: Row,
    wanted: vscode.TreeItemCollapsibleState,
    isSelected: boolean,
  ): vscode.TreeItemCollapsibleState {
    const before = this.states.get(key);
    if (!before || !wanted) return wanted;
    return before === Collapsed && wanted === Expanded && !isSelected && !this.toggled.has(key) ? wanted : before;
  }

  /** If every row would look as it does, gives the drawn rows their new contents and returns true. */
  catchUp(tree: Tree): boolean {
    const pairs: [drawn: Row, now: Row][] = [];
    const isSame = (parent?: Row): boolean => {
      const drawn = this.children.get(parent?.key ?? ROOT);
      if (!drawn) return parent !== undefined;
      const rows = tree.childrenOf(parent);
      return (
        rows.length === drawn.length &&
        rows.every((row, index) => {
          const old = drawn[index];
          if (old?.key !== row.key || this.looks.get(row.key) !== lookOf(row, tree.itemOf(row))) return false;
          pairs.push([old, row]);
          return isSame(row);
        })
      );
    };
    if (!isSame()) return false;
    for (const [drawn, now] of pairs) Object.assign(drawn, now, { parent: drawn.parent });
    return true;
  }
}

/** VS Code keeps a tooltip until the next redraw, so what leads one counts too. */
function lookOf(row: Row, { id, label, description, iconPath, contextValue }: vscode.TreeItem): string {
  const lead = row.type === 'resource' ? row.resource.reason : 'finding' in row ? row.finding.summary : '';
  return JSON.stringify([id, label, description, iconPath, contextValue, lead.replace(AGE, '')]);
}
