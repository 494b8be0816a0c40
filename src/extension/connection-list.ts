import * as vscode from 'vscode';
import type { ConnectOptions } from '../common/connect-options.ts';
import { isSameChoice, titleOfChoice, type Connection } from './connections.ts';
import type { SavedConnections } from './saved-connections.ts';
import type { Targets } from './targets.ts';

const KEY = 'flotsam.connections';

type Entry = Omit<Connection, 'target'> & { targetId?: string };

/** The window's connections, in the order that they were asked for. Only the user takes one away. */
export class ConnectionList implements vscode.Disposable {
  private readonly entries = new Map<string, Entry>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly targetListener: vscode.Disposable;

  /** Resolves once those from before a reload are listed. */
  readonly recalled: Promise<void>;
  /** Also fires when the target of one changes. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly targets: Targets,
    private readonly memory: vscode.Memento,
  ) {
    this.targetListener = targets.onDidChange(() => this.changed.fire());
    this.recalled = this.load();
  }

  all(): Connection[] {
    return [...this.entries.values()].map(({ targetId = '', ...rest }) => ({
      ...rest,
      target: this.targets.find(targetId),
    }));
  }

  /** Those that the user has asked for since the window was loaded. */
  wanted(): Connection[] {
    return this.all().filter(({ status }) => status !== 'remembered');
  }

  find(id: string | undefined): Connection | undefined {
    return this.all().find((connection) => connection.id === id);
  }

  ofTarget(targetId: string): Connection | undefined {
    return this.all().find(({ target }) => target?.id === targetId);
  }

  /** Returns the one that is there, if the choice has been made before. */
  add(chosen: ConnectOptions, title = titleOfChoice(chosen)): Connection {
    const known = this.made(chosen);
    if (known) return known;
    const entry: Entry = { id: crypto.randomUUID(), chosen, title, status: 'remembered' };
    this.entries.set(entry.id, entry);
    this.publish();
    return entry;
  }

  /** The connection that the panel had before a reload, unless it has been disconnected. Earlier releases kept no list. */
  recall(chosen: ConnectOptions, title: string): Connection | undefined {
    return this.memory.get(KEY) === undefined ? this.add(chosen, title) : this.made(chosen);
  }

  /** Its failure and its target go, unless they are given. */
  set(id: string, state: Pick<Entry, 'status'> & Partial<Omit<Entry, 'id'>>): void {
    const entry = this.entries.get(id);
    if (!entry) return;
    this.entries.set(id, { ...entry, failure: undefined, targetId: undefined, ...state });
    this.publish();
  }

  remove(id: string): void {
    if (this.entries.delete(id)) this.publish();
  }

  dispose(): void {
    this.targetListener.dispose();
    this.changed.dispose();
  }

  private made(chosen: ConnectOptions): Connection | undefined {
    return this.all().find((each) => isSameChoice(each.chosen, chosen));
  }

  private publish(): void {
    const connections = [...this.entries.values()].map(({ title, chosen }) => ({ title, choice: chosen }));
    void this.memory.update(KEY, { version: 1, connections } satisfies SavedConnections);
    this.changed.fire();
  }

  private async load(): Promise<void> {
    const saved = this.memory.get(KEY);
    if (saved === undefined) return;
    // Loading the schema would slow every activation.
    const { savedConnections } = await import('./saved-connections.ts');
    for (const { choice, title } of savedConnections.safeParse(saved).data?.connections ?? []) this.add(choice, title);
  }
}
