import * as vscode from 'vscode';
import { SECOND } from '../common/time.ts';

const NOTICE_MS = 5 * SECOND;

/** Drops the second half of a double click, which would ask the same question again. */
export class OneAtATime {
  private readonly running = new Set<string>();

  async run(key: string, work: () => Promise<unknown>): Promise<void> {
    if (this.running.has(key)) {
      vscode.window.setStatusBarMessage('Flotsam is still at your last request for that cluster.', NOTICE_MS);
      return;
    }
    this.running.add(key);
    try {
      await work();
    } finally {
      this.running.delete(key);
    }
  }
}
