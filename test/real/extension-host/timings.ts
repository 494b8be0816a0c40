// Runs inside an extension host, for scripts/bench/extension.ts.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { flotsam, reporting, watchOutside } from './host.ts';

/** The editor's own start-up must be over, and so must whatever a step sets off. */
const SETTLE_MS = 5000;

export interface Timings {
  activationMs: number;
  afterActivation: { servers: number; sockets: number };
  scanBlockMs: number;
}

export function run(): Promise<void> {
  return reporting(async (): Promise<Timings> => {
    await sleep(SETTLE_MS);
    if (flotsam().isActive) throw new Error('The extension was activated before it could be timed.');
    const outside = watchOutside();
    const startedAt = performance.now();
    await flotsam().activate();
    const activationMs = performance.now() - startedAt;
    await sleep(SETTLE_MS);
    const afterActivation = outside();

    await vscode.commands.executeCommand('flotsam.connect', { name: 'demo-aks' });
    await sleep(SETTLE_MS);
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    await vscode.commands.executeCommand('flotsam.scan');
    await sleep(SETTLE_MS);
    return { activationMs, afterActivation, scanBlockMs: delay.max / 1e6 };
  });
}
