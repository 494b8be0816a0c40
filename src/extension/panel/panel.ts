import * as vscode from 'vscode';
import { after } from '../../common/next-step.ts';
import type { Exploration } from '../../lifecycle/diagnosis.ts';
import type { TargetEntry } from '../../protocol/panel-data.ts';
import type { Destination, PageMessage } from '../../protocol/panel.ts';
import { editorWriter } from '../../report/next-steps.ts';
import type { Connection } from '../connections.ts';
import type { Connector } from '../connector.ts';
import { showFailure } from '../failures.ts';
import type { PanelLocation } from '../panel-requests.ts';
import type { Services } from '../services.ts';
import { asInPanel } from '../watch-state.ts';
import { destinationOf } from './destination.ts';
import { exportView } from './export-view.ts';
import { PanelStateStore } from './state-store.ts';
import { PastSweeps } from './past-sweeps.ts';
import type { PlanBoard } from './plan-board.ts';
import { Plans, type PlanChange } from './plans.ts';
import type { SavedPanelState } from './saved-state.ts';
import { Tab } from './tab.ts';
import { entryOf, keyOf, sendPlan, sendReports } from './target-messages.ts';
import { serveTarget } from './target-requests.ts';

/** The panel's host. It holds the state and the page only mirrors it, so the page can be lost at any time. */
export class Panel {
  private readonly tab: Tab;
  private readonly plans: Plans;
  private readonly pastSweeps: PastSweeps;
  private readonly stateStore: PanelStateStore;
  /** The connection that is shown, as the page was last told of it. It stays while it reconnects, or has failed. */
  private shown: Connection | undefined;
  /** The page's name for each connection, which outlasts its target so that the page keeps its filters. */
  private readonly keys = new Map<string, string>();
  /** What was shown before the window was reloaded, until it has been connected and scanned again. */
  private lost: SavedPanelState | undefined;
  /** Where to take the page once there is one. */
  private destination: Destination | undefined;
  private exploration: Exploration | undefined;
  /** How many of the page's requests are under way. With none, a dialog was not opened from the page. */
  private beingServed = 0;

  constructor(
    private readonly services: Services,
    private readonly connector: Connector,
  ) {
    const { context, server, targets, connections, sweeps } = services;
    this.tab = new Tab(services, (message) => {
      this.beingServed++;
      this.serve(message)
        .catch((error: unknown) => showFailure(error, services))
        .finally(() => this.beingServed--);
    });
    this.pastSweeps = new PastSweeps(server, this.tab);
    this.stateStore = new PanelStateStore(services);
    this.plans = new Plans(services, (board, change) => this.onPlanChange(board, change));
    for (const { id: targetId } of targets.all()) {
      const sweep = sweeps.of(targetId);
      if (sweep) this.plans.follow({ targetId, sweep, events: [] });
    }
    context.subscriptions.push(
      targets.onDidChange((id) => this.plans.keepUp(id)),
      sweeps.onDidChange((change) => this.plans.follow(change)),
      connections.onDidChange(() => this.show(this.current)),
      services.onDidTick(({ isElsewhere }) => isElsewhere && this.plans.showAgain()),
      services.panel.onDidAnswer(() => this.beingServed > 0 && this.tab.refocus()),
    );
  }

  open(location: PanelLocation): void {
    const { targetId } = location;
    this.show((targetId === undefined ? undefined : this.services.connections.ofTarget(targetId)) ?? this.current);
    this.destination = destinationOf(location, this.shown?.target);
    // Explain follows a click in the tree, which should keep the keyboard.
    this.tab.show({ preserveFocus: (this.destination.resourceId ?? this.destination.findingId) !== undefined });
    this.navigate();
  }

  /** VS Code brings the tab back after a reload. Nothing is connected until the user asks. */
  revive(panel: vscode.WebviewPanel): void {
    const lost = this.shown ? undefined : this.stateStore.recall();
    const connection = lost && this.services.connections.recall(lost.choice, lost.label);
    if (connection) {
      this.lost = lost;
      this.keys.set(connection.id, lost.key);
    }
    this.show(connection ?? this.current);
    this.tab.adopt(panel);
  }

  /** The shown connection as it is now, or another if it has been disconnected. */
  private get current(): Connection | undefined {
    const all = this.services.connections.all();
    return all.find(({ id }) => id === this.shown?.id) ?? all.find(({ target }) => target) ?? all[0];
  }

  private get shownKey(): string | null {
    return this.shown ? this.keyOf(this.shown) : null;
  }

  private keyOf({ id, target }: Connection): string {
    if (target) this.keys.set(id, keyOf(target));
    return this.keys.get(id) ?? id;
  }

  private async serve({ targetId, request }: PageMessage): Promise<void> {
    const { server, connections } = this.services;
    const target = this.shown?.target;
    switch (request.type) {
      case 'ready':
        this.sendEverything();
        this.navigate();
        return;
      case 'moved':
        this.services.panel.noteMove();
        return;
      case 'connect':
      case 'openDemo':
        return vscode.commands.executeCommand(`flotsam.${request.type}`);
      case 'reconnect':
        if (this.shown && targetId === this.shownKey) await this.connector.scan(this.shown);
        return;
      case 'selectTarget':
        this.services.panel.noteMove();
        this.show(connections.all().find((each) => this.keyOf(each) === request.id) ?? this.current);
        return;
      case 'explore':
        this.exploration = await server.request('flotsam/races', { switches: request.switches });
        this.tab.outbox?.sendValues({ exploration: this.exploration });
        return;
      case 'loadHistory':
      case 'loadSweep':
      case 'loadPastItem':
        return this.pastSweeps.serve(request, target);
      case 'export': {
        const { exploration, pastSweeps } = this;
        return exportView(request, { target, board: target && this.plans.of(target.id), pastSweeps, exploration });
      }
      default:
        if (!target || targetId !== this.shownKey) return;
        return serveTarget(request, {
          ...this.services,
          target,
          plans: this.plans,
          outbox: this.tab.outbox,
        });
    }
  }

  private show(connection: Connection | undefined): void {
    const before = this.shown;
    const target = connection?.target && asInPanel(connection.target);
    this.shown = connection && { ...connection, target };
    if (this.shownKey !== this.lost?.key) this.lost = undefined;
    if (connection?.id !== before?.id || target?.id !== before?.target?.id) {
      this.keepState();
      this.sendEverything();
    } else if (this.tab.outbox) {
      if (target) sendReports(this.tab.outbox, target, before?.target);
      this.tab.outbox.sendValues({ targets: this.entries() });
    }
    this.restorePlan();
  }

  private onPlanChange(board: PlanBoard, change: PlanChange): void {
    if (board.prepared.targetId !== this.shown?.target?.id) return;
    if (change === 'new') this.keepState();
    if (this.tab.outbox) sendPlan(this.tab.outbox, board, change);
  }

  private keepState(): void {
    const { shown, lost } = this;
    if (shown && !lost) this.stateStore.keep(shown, this.keyOf(shown), shown.target && this.plans.of(shown.target.id));
  }

  /** The plan comes back as a new dry run, since anything may have happened meanwhile. */
  private restorePlan(): void {
    const { lost } = this;
    const target = this.shown?.target;
    if (!target?.scan || !lost) return;
    this.lost = undefined;
    this.services.unticked.of(target.target).untick((lost.plan?.unticked ?? []).map((id) => ({ id, takes: [] })));
    if (!lost.plan || this.plans.of(target.id)) return;
    this.plans
      .restore(target.id, this.stateStore.planPath)
      .catch((error: unknown) => showFailure(error, this.services));
  }

  private sendEverything(): void {
    const { outbox } = this.tab;
    if (!outbox) return;
    outbox.clear();
    outbox.send({ type: 'target', targetId: this.shownKey, targets: this.entries() });
    const target = this.shown?.target;
    if (!target) return;
    const board = this.plans.of(target.id);
    if (board) sendPlan(outbox, board, 'new');
    sendReports(outbox, target);
  }

  private navigate(): void {
    const { outbox } = this.tab;
    if (!outbox || !this.destination) return;
    outbox.send({ type: 'navigate', to: this.destination });
    this.destination = undefined;
  }

  private entries(): TargetEntry[] {
    return this.services.connections.all().map((connection) => {
      const { target, title, status, failure } = connection;
      const id = this.keyOf(connection);
      if (target) return entryOf(target);
      const activity = status === 'connecting' ? 'Connecting' : undefined;
      const error = failure && editorWriter(undefined)(after(failure.message, failure.fix));
      return { id, label: title, isConnected: false, activity, error };
    });
  }
}
