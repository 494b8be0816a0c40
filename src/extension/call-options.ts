import type * as vscode from 'vscode';
import type { SweepEvent } from '../engine/sweep/result.ts';

export interface CallOptions {
  cancel?: vscode.CancellationToken;
  onProgress?: (message: string) => void;
  onEvents?: (events: SweepEvent[]) => void;
}
