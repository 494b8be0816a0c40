import * as vscode from 'vscode';
import type { Exploration } from '../../lifecycle/diagnosis.ts';
import type { TargetEntry } from '../../protocol/panel-data.ts';
import type { Destination, PageMessage } from '../../protocol/panel.ts';
import type { Connector } from '../connector.ts';
import { showFailure } from '../failures.ts';
import type { PanelLocation } from '../panel-requests.ts';
import type { Services } from '../services.ts';
import type { TargetState } from '../targets.ts';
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
  /** The target that is shown, as the page was last told of it. */
  private shown: TargetState | undefined;
  /** What was shown before the window was reloaded, until it has been connected and scanned again. */
  private lost: SavedPanelState | undefined;
  /** Where to take the page once there is one. */
  private destination: Destination | undefined;
  private exploration: Exploration | undefined;

  constructor(
    private readonly services: Services,
    private readonly connector: Connector,
  ) {
    const { context, server, targets, sweeps } = services;
    this.tab = new Tab(services, (message) => {
      this.serve(message).catch((error: unknown) => showFailure(error, services));
    });
    this.pastSweeps = new PastSweeps(server, this.tab);
    this.stateStore = new PanelStateStore(services);
    this.plans = new Plans(sweeps, (board, change) => this.onPlanChange(board, change));
    for (const { id: targetId } of targets.all()) {
      const sweep = sweeps.of(targetId);
      if (sweep) this.plans.follow({ targetId, sweep, events: [] });
    }
    context.subscriptions.push(
      targets.onDidChange((id) => this.onTargetChange(id)),
      sweeps.onDidChange((change) => this.plans.follow(change)),
      connector.onDidChange(() => this.tab.outbox?.sendValues({ targets: this.entries() })),
    );
  }

  open(location: PanelLocation): void {
    const { targets } = this.services;
    const target = location.targetId === undefined ? (this.shown ?? targets.all()[0]) : targets.find(location.targetId);
    if (target && target.id !== this.shown?.id) this.switchTo(target);
    this.destination = destinationOf(location, target);
    // Explain follows a click in the tree, which should keep the keyboard.
    this.tab.show({ preserveFocus: (this.destination.resourceId ?? this.destination.findingId) !== undefined });
    this.navigate();
  }

  /** VS Code brings the tab back after a reload. Nothing is connected until the user asks. */
  revive(panel: vscode.WebviewPanel): void {
    const { targets } = this.services;
    if (!this.shown) {
      this.lost = this.stateStore.recall();
      this.switchTo(targets.all().find((each) => keyOf(each) === this.lost?.key) ?? targets.all()[0]);
      this.restorePlan();
    }
    this.tab.adopt(panel);
  }

  private get shownKey(): string | null {
    return this.shown ? keyOf(this.shown) : (this.lost?.key ?? null);
  }

  private async serve({ targetId, request }: PageMessage): Promise<void> {
    const { server, targets } = this.services;
    switch (request.type) {
      case 'ready':
        this.sendEverything();
        this.navigate();
        return;
      case 'moved':
        return;
      case 'connect':
      case 'openDemo':
        return vscode.commands.executeCommand(`flotsam.${request.type}`);
      case 'reconnect':
        if (this.lost) await this.connector.connect(this.lost.choice);
        return;
      case 'selectTarget':
        this.switchTo(targets.all().find((each) => keyOf(each) === request.id) ?? this.shown);
        return;
      case 'explore':
        this.exploration = await server.request('flotsam/races', { switches: request.switches });
        this.tab.outbox?.sendValues({ exploration: this.exploration });
        return;
      case 'loadHistory':
      case 'loadSweep':
      case 'loadPastItem':
        return this.pastSweeps.serve(request, this.shown);
      case 'export': {
        const { shown: target, exploration, pastSweeps } = this;
        return exportView(request, { target, board: target && this.plans.of(target.id), pastSweeps, exploration });
      }
      default:
        if (!this.shown || targetId !== this.shownKey) return;
        return serveTarget(request, {
          ...this.services,
          target: this.shown,
          plans: this.plans,
          outbox: this.tab.outbox,
        });
    }
  }

  private onTargetChange(id: string): void {
    const { targets } = this.services;
    const before = this.shown;
    const now = targets.find(id);
    if (!now) this.plans.forget(id);
    if (before && now && id === before.id && keyOf(now) === keyOf(before)) {
      this.shown = now;
      if (this.tab.outbox) sendReports(this.tab.outbox, now, before);
    } else if (!before || id === before.id) {
      this.switchTo(now ?? targets.all()[0]);
    }
    this.tab.outbox?.sendValues({ targets: this.entries() });
    this.restorePlan();
  }

  private onPlanChange(board: PlanBoard, change: PlanChange): void {
    if (board.prepared.targetId !== this.shown?.id) return;
    if (change === 'new' || change === 'ticks') this.stateStore.keep(this.shown, board);
    if (this.tab.outbox) sendPlan(this.tab.outbox, board, change);
  }

  private switchTo(target: TargetState | undefined): void {
    this.shown = target;
    const isComingBack = target && keyOf(target) === this.lost?.key;
    if (target && !isComingBack) {
      this.lost = undefined;
      this.stateStore.keep(target, this.plans.of(target.id));
    }
    this.sendEverything();
  }

  /** The plan comes back as a new dry run, since anything may have happened meanwhile. */
  private restorePlan(): void {
    const { shown, lost } = this;
    if (!shown?.scan || !lost) return;
    this.lost = undefined;
    if (!lost.plan || this.plans.of(shown.id)) return;
    this.plans
      .restore(shown.id, this.stateStore.planPath, lost.plan.unticked)
      .catch((error: unknown) => showFailure(error, this.services));
  }

  private sendEverything(): void {
    const { outbox } = this.tab;
    if (!outbox) return;
    outbox.clear();
    outbox.send({ type: 'target', targetId: this.shownKey, targets: this.entries() });
    if (!this.shown) return;
    const board = this.plans.of(this.shown.id);
    if (board) sendPlan(outbox, board, 'new');
    sendReports(outbox, this.shown);
  }

  private navigate(): void {
    const { outbox } = this.tab;
    if (!outbox || !this.destination) return;
    outbox.send({ type: 'navigate', to: this.destination });
    this.destination = undefined;
  }

  private entries(): TargetEntry[] {
    const { lost, shown } = this;
    if (shown || !lost) return this.services.targets.all().map(entryOf);
    const activity = this.connector.state.type === 'connecting' ? 'Connecting' : undefined;
    return [{ id: lost.key, label: lost.label, isConnected: false, activity }];
  }
}
