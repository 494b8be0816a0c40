// Runs inside an extension host, for scripts/bench/extension.ts.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { flotsam, reporting, watchServers } from './host.ts';

/** The editor's own start-up must be over, and so must whatever a step sets off. */
const SETTLE_MS = 5000;

export interface Timings {
  /** Activation may come before this module is loaded, so it takes both to show that it started none. */
  serversBeforeConnect: number;
  serversByConnect: number;
  scanBlockMs: number;
}

export async function run(): Promise<void> {
  await reporting(async (): Promise<Timings> => {
    const servers = watchServers();
    await flotsam().activate();
    await sleep(SETTLE_MS);
    const serversBeforeConnect = servers();

    await vscode.commands.executeCommand('flotsam.connect', { name: 'demo-aks' });
    await sleep(SETTLE_MS);
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    await vscode.commands.executeCommand('flotsam.scan');
    await sleep(SETTLE_MS);
    const scanBlockMs = delay.max / 1e6;
    return { serversBeforeConnect, serversByConnect: servers() - serversBeforeConnect, scanBlockMs };
  });
}
