import { setImmediate } from 'node:timers/promises';
import { planDigest } from '../../src/engine/sweep/plan-digest.ts';
import type { Plan } from '../../src/engine/sweep/plan.ts';
import type { SweepEvent } from '../../src/engine/sweep/result.ts';
import { Outbox } from '../../src/extension/panel/outbox.ts';
import { PlanBoard } from '../../src/extension/panel/plan-board.ts';
import type { SweepState } from '../../src/extension/sweeps.ts';
import { UntickedByCluster } from '../../src/extension/unticked.ts';
import type { PreparedPlan } from '../../src/protocol/messages.ts';
import type { HostMessage } from '../../src/protocol/panel.ts';
import { Store } from '../../webview/state/store.ts';
import type { TestSession } from '../support/test-session.ts';

/** The host's outbox joined to the page's store, through JSON as in VS Code. */
export function linkedPage(saved?: unknown) {
  const page = { saved, sent: [] as unknown[], received: [] as HostMessage[] };
  const store = new Store({
    getState: () => page.saved,
    setState: (state) => (page.saved = JSON.parse(JSON.stringify(state))),
    postMessage: (message) => page.sent.push(message),
  });
  const outbox = new Outbox((message) => {
    page.received.push(message);
    store.receive(JSON.parse(JSON.stringify(message)));
    return Promise.resolve();
  });
  /** Waits until the outbox has nothing more to send. */
  async function settle() {
    await new Promise<void>((resolve) => outbox.prepare([0], () => resolve()));
    // The outbox pauses once more after that.
    await setImmediate();
    await setImmediate();
  }
  return { page, store, outbox, settle };
}

export function prepare(session: TestSession, plan: Plan): PreparedPlan {
  return {
    targetId: 't',
    planId: 'p',
    purpose: 'sweep',
    plan,
    digest: planDigest(plan),
    machineLimit: { kinds: session.scanner.kinds, machinesEnded: 0 },
    kinds: session.scanner.kinds,
    estimateMs: 0,
    missingAccess: [],
  };
}

/** One window's ticks, over what is stored for all of them. */
export function ticksOver(stored: Record<string, readonly string[]> = {}) {
  return new UntickedByCluster({ get: (key) => stored[key], update: (key, ids) => (stored[key] = ids) }, () => {});
}

export function boardOf(sweep: SweepState, ticks = ticksOver()) {
  return new PlanBoard(sweep, ticks.of(sweep.plan.target));
}

export function running(prepared: PreparedPlan, plan: Plan, dryRun: boolean): SweepState {
  return { prepared, plan, dryRun, status: 'running', events: new Map<string, SweepEvent>(), finished: 0 };
}
